// Translates the selections of the active editor, or the sentence at each caret.

import {
  Disposable,
  env,
  l10n,
  ProgressLocation,
  type Selection,
  type TextDocument,
  type TextEditor,
  window,
  workspace,
} from "vscode";
import { UserFacingError } from "./notifications";
import { translateRequest, type Translation } from "./protocol";
import type { ServerManager } from "./server";

const STATUS_MESSAGE_DURATION_MS = 3000;

/** The combined translation of all selections in `editor`. */
export interface SelectionTranslation extends Pick<Translation, "text" | "sentences"> {
  editor: TextEditor;
  /** The primary selection. */
  selection: Selection;
  /** One entry for each selection that contains English, in document order. */
  translations: Translation[];
}

/** The document was edited or closed while its translation was pending. */
export class DocumentChangedError extends UserFacingError {
  constructor() {
    super(l10n.t("The document changed during the translation. Run the command again."));
  }
}

/** Returns one element of `items` for each distinct result of `getKey`. Keys are compared as JSON. */
export function removeDuplicates<Item>(items: Item[], getKey: (item: Item) => unknown): Item[] {
  return [...new Map(items.map((item) => [JSON.stringify(getKey(item)), item])).values()];
}

/** Returns the localized warning for a translation that the server marks as `doubtful`. */
export function getLowConfidenceWarning(): string {
  return l10n.t("⚠ This translation is doubtful. Check the English too.");
}

/**
 * Returns the result of `task`, or rejects with `DocumentChangedError` as soon as `document` is edited or closed.
 *
 * The server fails a request that an edit invalidates, so a check after the response would not be reached. These events
 * fire before the server learns of the edit, so its error never reaches the user.
 */
async function rejectOnDocumentChange<Result>(document: TextDocument, task: () => Promise<Result>): Promise<Result> {
  const { version } = document;
  const { promise: changePromise, reject } = Promise.withResolvers<never>();
  const checkDocument = () => {
    if (document.version !== version || document.isClosed) reject(new DocumentChangedError());
  };
  const listeners = Disposable.from(
    workspace.onDidChangeTextDocument(checkDocument),
    workspace.onDidCloseTextDocument(checkDocument),
  );
  try {
    return await Promise.race([changePromise, task()]);
  } finally {
    listeners.dispose();
  }
}

/** Requests a translation for each of `selections` in turn, and omits those without English. An edit ends the loop. */
async function requestTranslations(
  server: ServerManager,
  document: TextDocument,
  selections: Selection[],
): Promise<Translation[]> {
  const { version } = document;
  const client = await server.getStartedClient();
  const { asTextDocumentIdentifier, asRange } = client.code2ProtocolConverter;
  const textDocument = asTextDocumentIdentifier(document);
  const responses: Translation[] = [];
  for (const selection of selections) {
    if (document.version !== version) break;
    const response = await client.sendRequest(translateRequest, { textDocument, range: asRange(selection) });
    if (response) responses.push(response);
  }
  return responses;
}

/** Translates each selection of the active editor with `server`. Throws `UserFacingError` if none contains English. */
export async function translateSelection(server: ServerManager): Promise<SelectionTranslation> {
  const editor = window.activeTextEditor;
  if (!editor) throw new UserFacingError(l10n.t("Select some English in an editor first."));
  const { document, selection } = editor;
  const selections = editor.selections.toSorted((left, right) => left.start.compareTo(right.start));
  const responses = await window.withProgress({ location: ProgressLocation.Window, title: l10n.t("Translating") }, () =>
    rejectOnDocumentChange(document, () => requestTranslations(server, document, selections)),
  );
  if (!responses.length) {
    throw new UserFacingError(l10n.t("There is no English prose here. Select a sentence or a comment."));
  }
  // Two carets in one sentence give the same response.
  const translations = removeDuplicates(responses, ({ sentences }) => sentences.map(({ range }) => range));
  const text = translations.map((translation) => translation.text).join("\n");
  return { editor, selection, translations, text, sentences: translations.flatMap(({ sentences }) => sentences) };
}

/** Writes `translatedText` to the clipboard, and confirms that in the status bar. */
export async function copyToClipboard(translatedText: string): Promise<void> {
  await env.clipboard.writeText(translatedText);
  window.setStatusBarMessage(l10n.t("Copied the translation"), STATUS_MESSAGE_DURATION_MS);
}

/** Translates the selections of the active editor with `server`, and copies the result. */
export async function copyTranslation(server: ServerManager): Promise<void> {
  await copyToClipboard((await translateSelection(server)).text);
}
