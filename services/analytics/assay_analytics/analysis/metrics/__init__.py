"""The metrics of docs/methods.md, as pure functions over arrays. NaN means "cannot be computed"."""
