// The sentence about the cell that is pointed at. It stays in sight, and out of that cell's way.
import { useLayoutEffect, useRef } from 'preact/hooks';

const HINT = 'Point at a cell to see where it came from. A tap or the arrow keys work too.';
/** In CSS pixels. */
const MARGIN = 8;

/** From the foot of the window, where it sticks, it moves to the top if it would hide the cell. */
function place(caption: HTMLElement): void {
  caption.style.translate = '';
  const { top, bottom } = caption.getBoundingClientRect();
  const cell = caption.parentElement?.querySelector('.pointed')?.getBoundingClientRect();
  if (cell && cell.bottom > top && cell.top < bottom)
    caption.style.translate = `0 ${MARGIN - top}px`;
}

export function Caption({ text }: { text: string | undefined }) {
  const caption = useRef<HTMLParagraphElement>(null);
  useLayoutEffect(() => {
    const follow = () => place(caption.current as HTMLElement);
    follow();
    addEventListener('scroll', follow, true);
    return () => removeEventListener('scroll', follow, true);
  });
  return (
    <p ref={caption} class={text ? 'caption tracing' : 'caption quiet'} role="status">
      {text ?? HINT}
    </p>
  );
}
