FROM python:3.11-slim

RUN useradd --create-home --uid 1000 fluxmark && install -d -m 700 -o fluxmark /data /kernels
COPY . /source
RUN pip install --no-cache-dir --constraint /source/constraints.txt \
    "/source[postgres,dask,mdsplus,fair-mast]"

USER fluxmark
WORKDIR /home/fluxmark
ENV FLUXMARK_WORKSPACE=/data FLUXMARK_HOST=0.0.0.0 FLUXMARK_AUTHOR=owner NUMBA_CACHE_DIR=/kernels

# Numba's kernels are compiled into the image, so that a new container need not compile them.
RUN export FLUXMARK_WORKSPACE=/tmp/first-run \
    && fluxmark orbits import /source/app/fluxmark/examples/ncsx_simsopt.npz \
    && fluxmark shots simulate --shots 12 \
    && rm -r /tmp/first-run

EXPOSE 8765
CMD ["fluxmark", "serve", "--no-browser", "--port", "8765"]
