// The alignment panel. Its HTML is static, and document text reaches it only as data in a message.

import { l10n, Uri, ViewColumn, type Webview, type WebviewPanel, window } from "vscode";
import type { PanelContent, SentenceAlignment } from "../webview/content";
import { getLowConfidenceWarning } from "./translation";

function renderHtml(webview: Webview, resourceRoot: Uri): string {
  const getResourceUri = (fileName: string) => webview.asWebviewUri(Uri.joinPath(resourceRoot, fileName));
  const nonce = crypto.randomUUID();
  const policy = `default-src 'none'; base-uri 'none'; form-action 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'`;
  return `<!doctype html>
<html>
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <link rel="stylesheet" href="${getResourceUri("alignment.css")}">
  </head>
  <body><main></main><script nonce="${nonce}" src="${getResourceUri("alignment.js")}"></script></body>
</html>`;
}

/** A webview that shows sentence pairs and their attention heatmaps. */
export class AlignmentPanel {
  private readonly resourceRoot: Uri;
  private panel?: WebviewPanel;
  private sentences: SentenceAlignment[] = [];

  constructor(extensionUri: Uri) {
    this.resourceRoot = Uri.joinPath(extensionUri, "dist");
  }

  /** Opens or reveals the panel without taking the focus, and replaces its content with `sentences`. */
  show(sentences: SentenceAlignment[]): void {
    this.sentences = sentences;
    this.panel ??= this.createPanel();
    this.panel.reveal(undefined, true);
    this.postContent();
  }

  private createPanel(): WebviewPanel {
    const showOptions = { viewColumn: ViewColumn.Beside, preserveFocus: true };
    const webviewOptions = { enableScripts: true, enableForms: false, localResourceRoots: [this.resourceRoot] };
    const panel = window.createWebviewPanel("seqassist.alignment", l10n.t("Alignment"), showOptions, webviewOptions);
    panel.webview.onDidReceiveMessage(() => this.postContent()); // The page requests its content after each load.
    panel.onDidDispose(() => (this.panel = undefined));
    panel.webview.html = renderHtml(panel.webview, this.resourceRoot);
    return panel;
  }

  private postContent(): void {
    const content: PanelContent = {
      sentences: this.sentences,
      hint: l10n.t(
        "Hover over a word to highlight its aligned words. A stronger color means a higher attention weight.",
      ),
      lowConfidenceWarning: getLowConfidenceWarning(),
    };
    void this.panel?.webview.postMessage(content);
  }
}
