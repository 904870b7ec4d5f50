// Arithmetic on { start, end }, in milliseconds.

export const overlap = (one, other) => Math.max(0, Math.min(one.end, other.end) - Math.max(one.start, other.start));

export const middle = ({ start, end }) => (start + end) / 2;

export const widened = ({ start, end }, by) => ({ start: start - by, end: end + by });

export const within = (span, limits) => ({ start: Math.max(span.start, limits.start), end: Math.min(span.end, limits.end) });

export const hull = (spans) => ({
  start: Math.min(...spans.map(({ start }) => start)),
  end: Math.max(...spans.map(({ end }) => end)),
});

/** The item that scores lowest, the first of several, or undefined. */
export const least = (items, score) =>
  items.reduce((best, item) => (best === undefined || score(item) < score(best) ? item : best), undefined);
