/** Measurements that run inside the page, so that driving the browser is no part of them. */
import type { Page } from 'playwright-core';

declare global {
  interface Window {
    /** Resolves with the page's clock in the frame after an element first shows the text. */
    shown(selector: string, text: string): Promise<number>;
    firstRowAt: Promise<number>;
    pressedAt: number;
  }
}

export function installProbes(page: Page): Promise<unknown> {
  return page.addInitScript(() => {
    addEventListener('pointerdown', ({ timeStamp }) => (window.pressedAt = timeStamp), true);
    window.shown = (selector, text) =>
      new Promise((resolve) => {
        const observer = new MutationObserver(look);
        function look(): void {
          if (!document.querySelector(selector)?.textContent.includes(text)) return;
          observer.disconnect();
          requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
        }
        observer.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
        look();
      });
    window.firstRowAt = window.shown('[role=row] .status', '');
  });
}

/** Milliseconds from the press of the mouse button until the frame that shows its result has been drawn. */
export async function timeClick(page: Page, click: () => Promise<unknown>, selector: string, text = '') {
  const result = await page.evaluateHandle((wanted) => ({ at: window.shown(wanted.selector, wanted.text) }), {
    selector,
    text,
  });
  await click();
  return result.evaluate(async ({ at }) => (await at) - window.pressedAt);
}

/** Scrolls by `pixels` in each frame. A frame counts as dropped for each refresh of the screen that it missed. */
export function scroll(page: Page, pixels: number, frames: number) {
  return page.evaluate(
    async (run) => {
      const list = document.querySelector('[role=treegrid]')!;
      const nextFrame = () => new Promise<number>(requestAnimationFrame);
      const result = { frames: run.frames, dropped: 0, withUnreadRows: 0 };
      let before = await nextFrame();
      for (let frame = 0; frame < run.frames; frame++) {
        list.scrollTop += run.pixels;
        const now = await nextFrame();
        result.dropped += Math.max(0, Math.round((now - before) / (1000 / 60)) - 1);
        if (list.querySelector('.row-placeholder')) result.withUnreadRows++;
        before = now;
      }
      return result;
    },
    { pixels, frames },
  );
}
