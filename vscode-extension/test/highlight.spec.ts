// The rendering of the English and Japanese highlights of a hover.

import { expect, test } from "@playwright/test";
import { measureContrast } from "./contrast";
import { CAR_SENTENCE, RETRY_TIMEOUT_MS, Workbench } from "./workbench";

const HIGHLIGHT_RGB = [255, 215, 95];
const THEME_CLASS_PATTERNS = {
  "Dark 2026": /2026-dark/,
  "Light 2026": /2026-light/,
  "Dark Modern": /dark_modern/,
  "Light Modern": /light_modern/,
  "Default High Contrast": /hc_black/,
  "Default High Contrast Light": /hc_light/,
};
const DOCUMENT_TEXT = `\n\n\n\n\n${CAR_SENTENCE}\n\nCall \`load_file()\` before you save the document.\n`;

let workbench: Workbench;

async function closeHover(): Promise<void> {
  await workbench.page.mouse.move(0, 0);
  await workbench.pressKeys("Escape");
  await expect(workbench.hover).toBeHidden();
}

/** Returns the text of each line that has a dotted underline below it. */
function getUnderlinedText(): Promise<string[]> {
  return workbench.editor.evaluate((editor) =>
    [...editor.querySelectorAll(".view-overlays .cdr")]
      .filter((overlay) => getComputedStyle(overlay).borderBottomStyle === "dotted")
      .map((overlay) => overlay.getBoundingClientRect())
      .sort((left, right) => left.top - right.top)
      .map(({ left, right, top, height }) => {
        const line = [...editor.querySelectorAll(".view-line > span")].find((span) => {
          const box = span.getBoundingClientRect();
          return box.top < top + height / 2 && top + height / 2 < box.bottom;
        })!;
        const text = line.textContent.replaceAll("\u00a0", " ");
        const box = line.getBoundingClientRect();
        const getColumn = (x: number) => Math.round(((x - box.left) / box.width) * text.length);
        return text.slice(getColumn(left), getColumn(right)).trim();
      }),
  );
}

test.beforeAll(async ({ browser }) => {
  workbench = new Workbench();
  await workbench.startWithServer(browser);
  await workbench.openNewFile("highlight.md", DOCUMENT_TEXT);
});

test.afterEach(({}, testInfo) => workbench.saveFailureScreenshot(testInfo));

test.afterAll(() => workbench.stop());

for (const [theme, classPattern] of Object.entries(THEME_CLASS_PATTERNS)) {
  test(`both highlights have a contrast ratio of at least 4.5 in ${theme}`, async ({}, testInfo) => {
    workbench.setMachineSettings({ "workbench.colorTheme": theme, "window.autoDetectColorScheme": false });
    await expect(workbench.page.locator(".monaco-workbench")).toHaveClass(classPattern);
    for (const [word, translation] of [
      ["sister", /[妹姉]/],
      ["load_file", /load_file/],
    ] as const) {
      await closeHover();
      await workbench.openHover(word);
      const english = workbench.decorations.filter({ hasText: word });
      const japanese = workbench.hover.locator("span[style*=background]", { hasText: translation });
      for (const [language, element] of Object.entries({ english, japanese })) {
        await expect(async () => {
          const { background, ratio } = await measureContrast(element); // Retried while the hover fades in.
          expect(ratio).toBeGreaterThanOrEqual(4.5);
          expect(background).toEqual(HIGHLIGHT_RGB);
          console.log(`${theme}, ${word}, ${language}: ${ratio.toFixed(1)}`);
        }).toPass({ timeout: RETRY_TIMEOUT_MS });
      }
      await workbench.page.screenshot({ path: testInfo.outputPath(`${word}.png`) });
    }
  });
}

test("the English highlight lasts exactly as long as the hover", async () => {
  await closeHover();
  await workbench.openHover("car");
  await expect.poll(() => workbench.getDecoratedText()).toContain("car");
  await workbench.page.waitForTimeout(10_000); // No timer may remove the highlight.
  expect(await workbench.getHighlightedText(workbench.editor.locator(".view-lines"))).toContain("car");
  await workbench.page.mouse.move(0, 0);
  await expect(workbench.hover).toBeHidden();
  await expect.poll(() => workbench.getHighlightedText(workbench.editor.locator(".view-lines"))).toBe("");
});

test("markup in highlighted code is rendered as text", async () => {
  await workbench.openNewFile("markup.md", "\n\n\n\n\nCall `<b>*load*&amp;` before you save the document.\n");
  await workbench.openHover("load");
  await expect(workbench.hover.locator("code")).toHaveText(["<b>*load*&amp;", "<b>*load*&amp;"]);
  expect(await workbench.getHighlightedText(workbench.hover)).toContain("<b>*load*&amp;");
});

test("the translated sentence is underlined while the hover is open", async ({}, testInfo) => {
  const text = "\n\n\n\n\n\nIt rained. My sister bought a big\ncar yesterday. It is red.\n";
  await workbench.openNewFile("sentence.md", text);
  await workbench.openHover("sister");
  await expect(workbench.hover).toContainText(`原文: ${CAR_SENTENCE}`);
  await expect.poll(getUnderlinedText).toEqual(["My sister bought a big", "car yesterday."]);
  await workbench.page.screenshot({ path: testInfo.outputPath("sentence.png") });
  await workbench.page.mouse.move(0, 0);
  await expect(workbench.hover).toBeHidden();
  await expect.poll(getUnderlinedText).toEqual([]);
});
