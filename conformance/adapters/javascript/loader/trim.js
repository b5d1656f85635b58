/** Drops the given characters from both ends, in linear time, which a regular expression would not take. */
export function trim(text, characters) {
  let start = 0;
  let end = text.length;
  while (start < end && characters.includes(text[start])) start++;
  while (start < end && characters.includes(text[end - 1])) end--;
  return text.slice(start, end);
}
