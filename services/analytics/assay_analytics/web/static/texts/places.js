// A verdict's places count code points, and JavaScript's strings count UTF-16 units.

// The places as indexes into `text`: each has a `start` and an `end`.
export function inUnits(text, places = []) {
  let [point, unit] = [0, 0];
  const reach = (wanted) => {
    for (; point < wanted && unit < text.length; point++) unit += text.codePointAt(unit) > 0xffff ? 2 : 1;
    return unit;
  };
  return places.map(({ start, end }) => ({ start: reach(start), end: reach(end) }));
}

// The places of `text.slice(from, to)`, again in code points.
export function placesWithin(text, places, from, to = text.length) {
  const counted = (unit) => [...text.slice(from, Math.min(unit, to))].length;
  return inUnits(text, places)
    .filter(({ start, end }) => start < to && end > from)
    .map(({ start, end }) => ({ start: counted(start), end: counted(end) }));
}
