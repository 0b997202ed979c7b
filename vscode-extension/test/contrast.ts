// Measures contrast in screenshot pixels, since a theme can paint over the computed style.

import type { Locator } from "@playwright/test";
import { PNG } from "pngjs";

type Color = [red: number, green: number, blue: number];

/** Returns the relative luminance, as WCAG 2 defines it. */
function getLuminance([red, green, blue]: Color): number {
  const linearize = (value: number) => (value <= 10 ? value / 255 / 12.92 : ((value / 255 + 0.055) / 1.055) ** 2.4);
  return 0.2126 * linearize(red) + 0.7152 * linearize(green) + 0.0722 * linearize(blue);
}

function getContrastRatio(foreground: Color, background: Color): number {
  const luminances = [getLuminance(foreground), getLuminance(background)];
  return (Math.max(...luminances) + 0.05) / (Math.min(...luminances) + 0.05);
}

/**
 * Returns the background color and contrast ratio of `element`. The background is the most frequent color. The text
 * color is the one with the highest contrast against it, because glyphs are antialiased.
 */
export async function measureContrast(element: Locator): Promise<{ background: Color; ratio: number }> {
  const box = await element.boundingBox();
  if (!box) throw new Error("The element is not visible");
  const inset = 2; // Excludes the rounded corners, where the surrounding color would count as text.
  const clip = { x: box.x + inset, y: box.y + inset, width: box.width - 2 * inset, height: box.height - 2 * inset };
  const { data } = PNG.sync.read(await element.page().screenshot({ clip }));
  const pixels = Array.from(
    { length: data.length / 4 },
    (_, index) => [...data.subarray(4 * index, 4 * index + 3)] as Color,
  );
  const [largestGroup] = [...Map.groupBy(pixels, String).values()].sort((left, right) => right.length - left.length);
  const background = largestGroup![0]!;
  return { background, ratio: Math.max(...pixels.map((pixel) => getContrastRatio(pixel, background))) };
}
