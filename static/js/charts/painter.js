// Draws a Plotly figure's points, lines, heatmaps and shapes on a plain canvas.
// Plotly needs 100 ms and more for a few thousand points, and this needs about one.

const ARRAYS = { f4: Float32Array, f8: Float64Array, u1: Uint8Array };

/** The numbers in one of Plotly's arrays, binary or plain. */
export function numbers(array) {
  if (array?.bdata === undefined) return array;
  if (!decoded.has(array)) {
    const text = atob(array.bdata);
    const bytes = new Uint8Array(text.length);
    for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
    decoded.set(array, new ARRAYS[array.dtype](bytes.buffer));
  }
  return decoded.get(array);
}
const decoded = new WeakMap();

/** Between data and pixels along one axis. */
export class Scale {
  constructor(range, from, to) {
    Object.assign(this, { range, from, to, slope: (to - from) / (range[1] - range[0]) });
  }
  pixel(value) {
    return this.from + (value - this.range[0]) * this.slope;
  }
  value(pixel) {
    return this.range[0] + (pixel - this.from) / this.slope;
  }
  holds(pixel) {
    return (pixel - this.from) * (pixel - this.to) <= 0;
  }
}

/** Sizes a canvas for the screen's pixel density, and returns its cleared context. */
export function cleared(canvas, width, height) {
  const [columns, rows] = [width, height].map((size) => Math.round(size * devicePixelRatio));
  if (canvas.width !== columns || canvas.height !== rows) Object.assign(canvas, { width: columns, height: rows });
  const pen = canvas.getContext("2d");
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, width, height);
  return pen;
}

function within(pen, x, y, draw) {
  pen.save();
  pen.beginPath();
  pen.rect(x.from, y.to, x.to - x.from, y.from - y.to);
  pen.clip();
  draw();
  pen.restore();
}

export function paintTrace(pen, trace, x, y, ink) {
  if (trace.visible === false) return;
  within(pen, x, y, () => {
    pen.globalAlpha = trace.opacity ?? 1;
    if (trace.type === "heatmap") return paintHeatmap(pen, trace, x, y);
    const [xs, ys] = [numbers(trace.x), numbers(trace.y)];
    const xAt = xs ? (index) => x.pixel(xs[index]) : (index) => x.pixel(trace.x0 + index * trace.dx);
    const yAt = (index) => y.pixel(ys[index] ?? NaN);
    if (trace.meta === "envelope") return paintEnvelope(pen, ys.length, xAt, yAt, ink);
    if (trace.mode.includes("lines")) paintLine(pen, trace.line ?? {}, ys.length, xAt, yAt, ink);
    if (trace.mode.includes("markers")) paintMarkers(pen, trace.marker, ys.length, xAt, yAt, ink, x, y);
  });
}

function setLine(pen, { color, width = 1, dash }, ink) {
  Object.assign(pen, { strokeStyle: color ?? ink, lineWidth: width, lineJoin: "bevel" });
  pen.setLineDash(dash ? [6, 4] : []);
}

function paintLine(pen, line, length, xAt, yAt, ink) {
  setLine(pen, line, ink);
  pen.beginPath();
  let isDown = false;
  for (let index = 0; index < length; index++) {
    const [column, row] = [xAt(index), yAt(index)];
    if (Number.isNaN(row)) isDown = false;
    else if (isDown) pen.lineTo(column, row);
    else {
      pen.moveTo(column - 0.5, row); // so that a lone sample between two gaps shows
      pen.lineTo(column + 0.5, row);
      isDown = true;
    }
  }
  pen.stroke();
}

/** Each pair of values is one bar, which reaches to the bar before. A zigzag line would shimmer. */
function paintEnvelope(pen, length, xAt, yAt, ink) {
  pen.fillStyle = ink;
  const half = xAt(1) - xAt(0);
  let [lastTop, lastBottom] = [NaN, NaN];
  for (let index = 0; index < length; index += 2) {
    const [top, bottom] = [Math.min(yAt(index), yAt(index + 1)), Math.max(yAt(index), yAt(index + 1))];
    const [from, to] = [lastBottom < top ? lastBottom : top, lastTop > bottom ? lastTop : bottom];
    const [left, right] = [-0.5, 1.5].map((steps) => Math.round(xAt(index) + steps * half));
    pen.fillRect(left, from - 0.5, Math.max(1, right - left), to - from + 1);
    [lastTop, lastBottom] = [top, bottom];
  }
}

const OUTLINES = { "circle-open": new Path2D("M-1 0a1 1 0 0 0 2 0a1 1 0 0 0-2 0"), "x-thin-open": new Path2D("M-1-1L1 1M-1 1L1-1") };

function outlineMarker(pen, path, column, row, radius) {
  pen.save();
  pen.transform(radius, 0, 0, radius, column, row);
  setLine(pen, { color: pen.fillStyle, width: 1.5 / radius });
  pen.stroke(path);
  pen.restore();
}

function paintMarkers(pen, { color, size, symbol }, length, xAt, yAt, ink, x, y) {
  const [width, height] = symbol === "line-ns-open" ? [1, size] : [size, size];
  pen.fillStyle = color ?? ink;
  // Along a curve most markers fall on a pixel that already has one, and drawing is the slow part.
  const marked = new Set();
  const [columns, density] = [pen.canvas.width, devicePixelRatio];
  for (let index = 0; index < length; index++) {
    const column = xAt(index);
    const row = yAt(index);
    if (!x.holds(column) || !y.holds(row)) continue;
    const pixel = Math.floor(row * density) * columns + Math.floor(column * density);
    if (marked.has(pixel)) continue;
    marked.add(pixel);
    if (symbol === "cross") {
      pen.fillRect(column - size / 2, row - 1, size, 2);
      pen.fillRect(column - 1, row - size / 2, 2, size);
    } else if (symbol in OUTLINES) outlineMarker(pen, OUTLINES[symbol], column, row, size / 2);
    else pen.fillRect(column - width / 2, row - height / 2, width, height);
  }
}

const images = new WeakMap();

function paintHeatmap(pen, trace, x, y) {
  const [rows, columns] = trace.z.shape.split(",").map(Number);
  if (!images.has(trace.z)) images.set(trace.z, heatmapImage(trace, rows, columns));
  const [left, bottom] = [x.pixel(trace.x0 - trace.dx / 2), y.pixel(trace.y0 - trace.dy / 2)];
  pen.translate(left, bottom);
  pen.scale(trace.dx * x.slope, trace.dy * y.slope);
  pen.drawImage(images.get(trace.z), 0, 0);
}

function heatmapImage({ z, colorscale }, rows, columns) {
  const ramp = new OffscreenCanvas(256, 1).getContext("2d", { willReadFrequently: true });
  ramp.fillStyle = ramp.createLinearGradient(0, 0, 256, 0);
  for (const stop of colorscale) ramp.fillStyle.addColorStop(...stop);
  ramp.fillRect(0, 0, 256, 1);
  const shades = new Uint32Array(ramp.getImageData(0, 0, 256, 1).data.buffer);
  const pixels = Uint32Array.from(numbers(z), (level) => shades[level]);
  const image = new OffscreenCanvas(columns, rows);
  image.getContext("2d").putImageData(new ImageData(new Uint8ClampedArray(pixels.buffer), columns), 0, 0);
  return image;
}

export function paintRectangle(pen, shape, x, y, ink) {
  within(pen, x, y, () => {
    const [left, top] = [x.pixel(shape.x0), y.pixel(shape.y0)];
    const box = [left, top, x.pixel(shape.x1) - left, y.pixel(shape.y1) - top];
    pen.globalAlpha = shape.opacity ?? 1;
    if (shape.fillcolor) {
      pen.fillStyle = shape.fillcolor;
      pen.fillRect(...box);
    }
    if (shape.line.width) {
      setLine(pen, shape.line, ink);
      pen.strokeRect(...box);
    }
  });
}
