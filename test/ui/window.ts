import { join, sep } from 'node:path';
import type { Locator, Page } from 'playwright-core';

export type AppWindow = ReturnType<typeof windowOf>;

/** The window as a user finds things in it: by role and by words. */
export function windowOf(page: Page) {
  const dialog = page.locator('.modal [role$=dialog]').last();
  const list = page.getByRole('treegrid');
  const button = (name: string | RegExp, within: Locator | Page = page) =>
    within.getByRole('button', { name, exact: true }).first();
  const row = (name: string) => page.getByRole('row').filter({ has: page.getByText(name, { exact: true }) });

  async function dragIn(paths: string[], ...steps: ('dragEnter' | 'dragOver' | 'drop' | 'dragCancel')[]) {
    const session = await page.context().newCDPSession(page);
    const data = { items: [], files: paths, dragOperationsMask: 1 };
    for (const type of steps) await session.send('Input.dispatchDragEvent', { type, x: 200, y: 300, data });
    await session.detach();
  }

  return {
    page,
    dialog,
    list,
    button,
    row,
    dragIn,
    banners: page.locator('.banners'),
    toasts: page.locator('.toasts'),
    footer: page.getByRole('contentinfo'),
    panel: page.getByRole('region', { name: 'Details' }),
    press: (name: string | RegExp, within?: Locator) => button(name, within).click(),
    answer: (name: string | RegExp) => button(name, dialog).click(),
    choose: (name: string | RegExp) => page.getByRole('menuitem', { name, exact: true }).click(),
    tab: (name: string) =>
      page
        .getByRole('tab', { name, exact: true })
        .or(page.getByRole('radio', { name, exact: true }))
        .click(),
    filter: (name: string) => page.getByRole('radio', { name }),
    names: () =>
      page.locator('[role=row] .file-name').evaluateAll((all) => all.map((each) => each.textContent)),
    clipboard: () => page.evaluate(() => navigator.clipboard.readText()),

    /** Waits until the element shows the text, and says what it shows if it never does. */
    sees: async (where: Locator, text: string | RegExp, timeout?: number) => {
      try {
        await where.filter({ hasText: text }).first().waitFor({ timeout });
      } catch {
        throw new Error(
          `Expected ${text} in ${where.toString()}. The page says:\n${await page.innerText('body')}`,
        );
      }
    },

    /** A real drag from the file manager: the browser reads the files itself. */
    drop: (...paths: string[]) => dragIn(paths, 'dragEnter', 'dragOver', 'drop'),

    /** Adds everything in a local folder through the path browser, or with `asFolder` the folder itself. */
    pick: async (folder: string, { asFolder = false } = {}) => {
      await button(asFolder ? 'Add folder' : 'Add files').click();
      await dialog.getByLabel('Location').fill(folder);
      await page.keyboard.press('Enter');
      if (!asFolder) {
        await dialog
          .locator(`[role=option][data-key^=${JSON.stringify(join(folder, sep))}]`)
          .first()
          .click();
        await page.keyboard.press('Control+a');
      }
      await button(/^Choose/, dialog).click();
    },

    chooseFolder: async (name: string) => {
      await button(/^Destination/).click();
      await dialog.getByRole('option', { name }).click();
      await button(new RegExp(`^Destination: ${name}`)).waitFor();
    },
  };
}
