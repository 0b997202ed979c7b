#!/usr/bin/env python3
"""The GRU experiment: train a GRU and the bundled architecture from scratch for equal time, and compare them.

    pip install matplotlib 'sacrebleu[ja]'
    python compare_translation.py PAIRS ALIGNMENT_DIRECTORY OUTPUT_DIRECTORY TEST.tsv... [--minutes 15] [--threads 1]

Prints chrF and the alignment error rate, and draws OUTPUT_DIRECTORY/heatmaps.svg. Finished runs are reused.
"""

import argparse
from pathlib import Path
from xml.etree import ElementTree

import score_translation
from experiment_support import run_training

from seqassist.engine import Translator
from seqassist.engine.storage.model_directory import ModelDirectory
from seqassist.engine.translation.heatmap import render_heatmap

ARCHITECTURES = ("gru-attention", "transformer-lstm")
SENTENCES = ["this is a pen.", "i am a student", "i love you.", "what are you doing?", "there are apple on the table."]
COLUMN_WIDTH_PIXELS = 330
ROW_HEIGHT_PIXELS = 370
TITLE_HEIGHT_PIXELS = 30


def draw_heatmap_grid(directories: dict[str, Path], file: Path) -> None:
    """Write an SVG to `file`, with one row of alignment heatmaps for each model in `directories`."""
    width = COLUMN_WIDTH_PIXELS * len(SENTENCES)
    height = ROW_HEIGHT_PIXELS * len(directories)
    elements = []
    for row, (name, directory) in enumerate(directories.items()):
        title_y = ROW_HEIGHT_PIXELS * row + 22
        elements.append(f'<text x="10" y="{title_y}" font-family="sans-serif" font-weight="bold">{name}</text>')
        for column, translation in enumerate(Translator(directory).translate_all(SENTENCES)):
            heatmap = render_heatmap([translation])
            size = ElementTree.fromstring(heatmap).attrib
            scale = min(
                1,
                (ROW_HEIGHT_PIXELS - TITLE_HEIGHT_PIXELS) / int(size["height"]),
                COLUMN_WIDTH_PIXELS / int(size["width"]),
            )
            x = COLUMN_WIDTH_PIXELS * column
            y = ROW_HEIGHT_PIXELS * row + TITLE_HEIGHT_PIXELS
            elements.append(f'<g transform="translate({x} {y}) scale({scale:.2f})">{heatmap}</g>')
    root_tag = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}">'
    file.write_text(
        "\n".join([root_tag, '<rect width="100%" height="100%" fill="#fff"/>', *elements, "</svg>\n"]), "utf-8"
    )


def main() -> None:
    """Train both architectures, draw their heatmaps, and print their metrics."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("pairs", "alignment", "output_directory"):
        parser.add_argument(name, type=Path)
    parser.add_argument("tests", type=Path, nargs="+")
    parser.add_argument("--minutes", type=float, default=15)
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()
    weights_file = ModelDirectory.open_for_task("translation", None).path / "data-weights.toml"
    training_options = [
        arguments.pairs,
        "--data-weights",
        weights_file,
        "--minutes",
        arguments.minutes,
        "--threads",
        arguments.threads,
    ]
    directories = {
        name: run_training(arguments.output_directory / name, "translation", *training_options, "--arch", name)
        for name in ARCHITECTURES
    }
    draw_heatmap_grid(directories, arguments.output_directory / "heatmaps.svg")
    for name, directory in directories.items():
        options = ["--model", str(directory), "--threads", str(arguments.threads)]
        metrics = {f"chrF {test.stem}": score_translation.quality(test, *options)["chrF"] for test in arguments.tests}
        metrics["AER"] = score_translation.alignment(arguments.alignment, *options)["AER"]
        print(f"{name}:", ", ".join(f"{label} {value:.1f}" for label, value in metrics.items()), flush=True)


if __name__ == "__main__":
    main()
