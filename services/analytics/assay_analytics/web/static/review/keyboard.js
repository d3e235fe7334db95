// Single keys that press buttons.

const ALIASES = new Map([
  ["ArrowRight", "S"],
  ["ArrowLeft", "B"],
]);

// Digits go by their place, as some layouts need Shift for them.
const nameOf = (event) => event.code.match(/^Digit(\d)$/)?.[1] ?? ALIASES.get(event.key) ?? event.key.toUpperCase();

// `press(name, event)` says whether the key meant anything.
export function listen(press, signal) {
  const onkey = (event) => {
    // Held down, Enter would click a focused button again and again.
    if (event.repeat && event.key === "Enter") event.preventDefault();
    if (event.repeat || event.isComposing || event.ctrlKey || event.altKey || event.metaKey || event.shiftKey) return;
    if (event.target.closest("input:not([type=checkbox]), textarea, select")) return;
    if (event.key === "Enter" && event.target.closest("button, a, summary")) return;
    if (press(nameOf(event), event)) event.preventDefault();
  };
  document.addEventListener("keydown", onkey, { signal });
}

// Enter and Escape hand the keyboard back.
export function leavable(field, onenter = () => {}) {
  field.addEventListener("keydown", (event) => {
    if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
    event.preventDefault();
    event.stopPropagation();
    event.target.blur();
    if (event.key === "Enter") onenter(event);
  });
  return field;
}
