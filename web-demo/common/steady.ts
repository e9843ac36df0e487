import { useLayoutEffect } from 'preact/hooks';

/** Scrolls the page after a render, so that the field being typed in stays where it was. */
export function useSteadyField(): void {
  const field = document.activeElement?.closest('.field');
  const before = field?.getBoundingClientRect().top;
  useLayoutEffect(() => {
    if (before !== undefined && field?.isConnected)
      scrollBy(0, field.getBoundingClientRect().top - before);
  });
}
