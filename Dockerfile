FROM python:3.11-slim

RUN useradd --create-home --uid 1000 fluxmark && install -d -m 700 -o fluxmark /data
COPY . /source
RUN pip install --no-cache-dir --constraint /source/constraints.txt "/source[postgres,dask,mdsplus]"

USER fluxmark
WORKDIR /home/fluxmark
ENV FLUXMARK_WORKSPACE=/data FLUXMARK_HOST=0.0.0.0 FLUXMARK_AUTHOR=owner
EXPOSE 8765
CMD ["fluxmark", "serve", "--no-browser", "--port", "8765"]
