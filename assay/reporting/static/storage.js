// A browser may be set to refuse storage, and then throws at any use of it.
export function withStorage(use, otherwise = () => null) {
  try {
    return use();
  } catch {
    return otherwise();
  }
}
