// The reader's place in a view: what is at the top of the window, which folds are open, and what has the focus.
// The browser's own restoring comes before a view is drawn, and counts pixels, which shift as charts are drawn.

const FOLDS = "details, button[aria-expanded]";
const MOST_ENTRIES = 100;

// An element is found again by its path from `main`. A `data-key` lets a row be found after others came or went.
const nameOf = (element) => `${element.localName} ${element.id || element.dataset.key || element.classList[0] || ""}`;
const named = (parent, name) => [...parent.children].filter((child) => nameOf(child) === name);

function pathOf(element, root) {
  if (element === root) return [];
  const [parent, name] = [element.parentElement, nameOf(element)];
  return [...pathOf(parent, root), [name, named(parent, name).indexOf(element)]];
}

const find = (path, root) => path.reduce((parent, [name, at]) => parent && named(parent, name)[at], root);
const isOpen = (fold) => fold.open ?? fold.ariaExpanded === "true";

// The elements at the window's top edge, innermost first. The outer ones stand in if it is gone.
function atTheTop(parent) {
  const child = [...parent.children].find((one) => {
    const { height, bottom } = one.getBoundingClientRect();
    return height > 0 && bottom > 0 && !["sticky", "fixed"].includes(getComputedStyle(one).position);
  });
  return child && !parent.matches(".chart") ? [...atTheTop(child), parent] : [parent];
}

export function placeIn(root) {
  const focused = document.activeElement;
  return {
    anchors: (scrollY > 0 ? atTheTop(root) : []).map((one) => [pathOf(one, root), one.getBoundingClientRect().top]),
    folds: [...root.querySelectorAll(FOLDS)].map((one) => [pathOf(one, root), isOpen(one)]),
    // Not a button, as the next Enter would press it for whatever it now stands for.
    focus: root.contains(focused) && focused.matches("a, summary, select, input") ? pathOf(focused, root) : null,
  };
}

// Holds the place while the view's parts arrive, until the reader takes over.
export function returnTo({ anchors, folds, focus }, root, signal) {
  const held = new AbortController();
  let set = { top: scrollY, height: root.offsetHeight };
  function reopen() {
    folds = folds.filter(([path, open]) => {
      const fold = find(path, root);
      if (fold && isOpen(fold) !== open) (fold.querySelector("summary") ?? fold).click();
      return !fold;
    });
    const focused = focus && find(focus, root);
    focused?.focus({ preventScroll: true });
    if (focused === document.activeElement) focus = null;
  }
  function align() {
    const [path, top] = anchors.find(([path]) => find(path, root)) ?? [];
    if (path) scrollBy(0, find(path, root).getBoundingClientRect().top - top);
    set = { top: scrollY, height: root.offsetHeight };
  }
  const [arriving, growing] = [new MutationObserver(reopen), new ResizeObserver(align)];
  function release() {
    held.abort();
    arriving.disconnect();
    growing.disconnect();
  }
  const until = { signal: held.signal, capture: true, passive: true };
  for (const input of ["pointerdown", "keydown", "wheel"]) addEventListener(input, release, until);
  // A change of height moves the window too.
  addEventListener("scroll", () => scrollY !== set.top && root.offsetHeight === set.height && release(), until);
  signal.addEventListener("abort", release, until);
  arriving.observe(root, { childList: true, subtree: true });
  growing.observe(root);
  reopen();
  align();
}

// Parts that arrive above the element would otherwise push it out of the window.
export function jumpTo(element, signal) {
  const root = element.closest("main");
  element.scrollIntoView();
  returnTo({ anchors: [[pathOf(element, root), element.getBoundingClientRect().top]], folds: [] }, root, signal);
}

export function showRow(key, root) {
  const row = root.querySelector(`[data-key="${CSS.escape(key)}"]`);
  row?.scrollIntoView({ block: row.offsetHeight < innerHeight ? "center" : "start" });
  row?.querySelector("a")?.focus({ preventScroll: true });
}

// By entry of the browser's history. That has already moved on when the page hears of Back, so they are kept here.
const places = new Map(history.state?.places);
let shown = null;

// A view that is not yet drawn keeps the place that it was returning to.
export function leave() {
  if (!shown?.root.isConnected || shown.root.hasAttribute("aria-busy")) return;
  places.delete(shown.entry);
  places.set(shown.entry, placeIn(shown.root));
}

// `root` now shows the history's present entry. Gives the place at which that was left, if it was.
export function enter(root) {
  if (!history.state?.entry) history.replaceState({ entry: Math.random() }, "");
  shown = { entry: history.state.entry, root };
  return places.get(shown.entry);
}

export const forgetPlaces = () => places.clear();

function keepForReload() {
  leave();
  history.replaceState({ ...history.state, places: [...places].slice(-MOST_ENTRIES) }, "");
}

history.scrollRestoration = "manual";
addEventListener("beforeunload", keepForReload);
// A phone may discard a hidden tab without a word.
document.addEventListener("visibilitychange", () => document.hidden && keepForReload());
