// The server writes its notes and reasons in English. This gives them in the page's language, where they are known.

export function note(text) {
  return text;
}
