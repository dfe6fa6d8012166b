import { Uri, type WebviewPanel } from "vscode";

/** No conversation text is ever part of this: it arrives in messages, and becomes text nodes. */
export function loadPage(panel: WebviewPanel, root: Uri, script: "page" | "guide"): void {
  const { webview } = panel;
  const assets = Uri.joinPath(root, "out");
  const nonce = crypto.randomUUID();
  const url = (file: string) => webview.asWebviewUri(Uri.joinPath(assets, file)).toString();
  panel.iconPath = Uri.joinPath(root, "media/icon.png");
  webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [assets] };
  webview.html = `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="UTF-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="stylesheet" href="${url("page.css")}">
<title>Condenser</title>
</head>
<body><script nonce="${nonce}" src="${url(`${script}.js`)}"></script></body>
</html>`;
}
