// Detects whether the keyboard focus is in the active editor or in another input.

import { commands, Selection, type TextEditor, window } from "vscode";

/** Makes a round trip to the renderer process, which delivers all pending selection change events. */
async function flushEvents(): Promise<void> {
  await commands.executeCommand("noop");
}

/** Executes `commandIds`, and returns the number of selection changes that they cause in `editor`. */
async function countSelectionChanges(editor: TextEditor, commandIds: string[]): Promise<number> {
  await flushEvents();
  let changeCount = 0;
  const listener = window.onDidChangeTextEditorSelection(({ textEditor }) => {
    if (textEditor === editor) changeCount++;
  });
  try {
    // `runCommands` executes them in one task, so no keystroke can come between them.
    await commands.executeCommand("runCommands", { commands: commandIds });
  } finally {
    listener.dispose();
  }
  return changeCount;
}

/**
 * Returns whether `editor` has the keyboard focus.
 *
 * `window.activeTextEditor` stays set while another input has the focus, and the API has no other query. Commands go
 * to the focused input, so this executes cursor commands and checks that `editor` receives them.
 */
export async function hasInputFocus(editor: TextEditor): Promise<boolean> {
  const { document, selection, selections } = editor;
  const { active } = selection;
  const otherPosition = document.positionAt(document.offsetAt(active) ? 0 : Number.MAX_SAFE_INTEGER);
  try {
    // Inputs that are editors, such as the Source Control box, consume cursorUndo without effect.
    for (const position of [active, otherPosition]) editor.selection = new Selection(position, position);
    if (!(await countSelectionChanges(editor, ["cursorUndo"]))) return false;
    // Plain text inputs pass cursorUndo on to the editor, but consume Select All.
    return (await countSelectionChanges(editor, ["editor.action.selectAll", "cursorUndo"])) >= 2;
  } finally {
    editor.selections = selections;
    await flushEvents();
  }
}
