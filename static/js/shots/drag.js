// A drag along a track, told as times.

const CLICK_PIXELS = 3;

/** Calls `move(time, event)` while dragging, then `end(wasDragged)`. */
export function dragAlong(down, track, [start, end], handlers) {
  if (down.button !== 0) return;
  const { left, width } = track.getBoundingClientRect();
  const timeOf = ({ clientX }) => start + ((clientX - left) / width) * (end - start);
  const listening = new AbortController();
  let isDragged = false;
  const move = (event) => {
    isDragged ||= Math.abs(event.clientX - down.clientX) >= CLICK_PIXELS;
    if (isDragged) handlers.move(timeOf(event), timeOf(down), event);
  };
  const finish = (event) => {
    listening.abort();
    handlers.end(isDragged, timeOf(event));
  };
  addEventListener("pointermove", move, { signal: listening.signal });
  addEventListener("pointerup", finish, { signal: listening.signal });
}
