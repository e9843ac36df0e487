const overshoot = (start: number, end: number, from: number, to: number): number =>
  start >= from && end <= to ? 0 : (start + end - from - to) / 2;

/** Scrolls `box` to its first `selector` if that is hidden. `scrollIntoView` would move the page too. */
export function reveal(box: Element | null, selector: string): void {
  const inner = box?.querySelector(selector)?.getBoundingClientRect();
  if (!box || !inner) return;
  const outer = box.getBoundingClientRect();
  box.scrollBy(
    overshoot(inner.left, inner.right, outer.left, outer.right),
    overshoot(inner.top, inner.bottom, outer.top, outer.bottom),
  );
}
