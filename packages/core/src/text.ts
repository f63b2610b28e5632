/** Text from outside as PostgreSQL can store it: without NUL and lone surrogates, and no longer than `maxLength`. */
export const storable = (text: string, maxLength = Infinity): string =>
  text.slice(0, maxLength).toWellFormed().replaceAll("\0", "\uFFFD");
