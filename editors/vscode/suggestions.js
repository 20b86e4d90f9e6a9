// VS Code opens its list of completions by itself neither in Markdown nor in YAML's plain text. Changing that setting
// would affect all of a user's prose, so the list is opened only where the server has something to offer.
const vscode = require("vscode");
const { CompletionRequest } = require("vscode-languageclient/node");

const PAUSE_MS = 50;
// Opening the list takes the keyboard's focus, so a late answer could pull the user back from somewhere else.
const TOO_LATE_MS = 1000;

function suggestWhileTyping(client, selector) {
  let timer;
  return vscode.workspace.onDidChangeTextDocument(({ document, contentChanges: [change], reason }) => {
    const editor = vscode.window.activeTextEditor;
    const isLetter = editor?.document === document && /^\w$/.test(change?.text ?? "") && !reason;
    if (isLetter && vscode.languages.match(selector, document)) {
      clearTimeout(timer);
      timer = setTimeout(suggest, PAUSE_MS, client, editor, document.version);
    }
  });
}

async function suggest(client, editor, version) {
  const { document, selection } = editor;
  const asked = Date.now();
  const place = client.code2ProtocolConverter.asTextDocumentPositionParams(document, selection.active);
  // A server that has stopped has nothing to offer.
  const answer = await client.sendRequest(CompletionRequest.type, place).catch(() => undefined);
  const isWaiting =
    vscode.window.activeTextEditor === editor && document.version === version && editor.selection.isEqual(selection);
  if (isWaiting && Date.now() - asked < TOO_LATE_MS && answer?.items.length) {
    // With `auto`, the list closes without a word if nothing matches what was typed.
    await vscode.commands.executeCommand("editor.action.triggerSuggest", { auto: true });
  }
}

module.exports = { suggestWhileTyping };
