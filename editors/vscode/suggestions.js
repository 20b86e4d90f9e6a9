// VS Code opens its list of completions by itself neither in Markdown nor in YAML's plain text. Changing that setting
// would affect all of a user's prose, so the list is opened only where the server has something to offer.
const vscode = require("vscode");
const { CompletionRequest } = require("vscode-languageclient/node");

const PAUSE_MS = 100;
const FIRST_LETTER_OF_A_WORD = /(?:^|[^\w-])[A-Za-z]$/;

function suggestWhileTyping(client, selector) {
  let timer;
  return vscode.workspace.onDidChangeTextDocument(({ document, contentChanges: [change], reason }) => {
    const editor = vscode.window.activeTextEditor;
    const isTyping = editor?.document === document && change?.text.length === 1 && !reason;
    if (!isTyping || !vscode.languages.match(selector, document)) {
      return;
    }
    const { line, character } = change.range.start;
    if (FIRST_LETTER_OF_A_WORD.test(document.lineAt(line).text.slice(0, character + 1))) {
      clearTimeout(timer);
      // The client reports a failed request itself.
      timer = setTimeout(() => suggest(client, editor).catch(() => {}), PAUSE_MS);
    }
  });
}

async function suggest(client, editor) {
  const { document, selection } = editor;
  const place = client.code2ProtocolConverter.asTextDocumentPositionParams(document, selection.active);
  const answer = await client.sendRequest(CompletionRequest.type, place);
  const isStillThere = vscode.window.activeTextEditor === editor && editor.selection.active.line === place.position.line;
  if (isStillThere && (answer?.items ?? answer)?.length) {
    // `auto` closes the list without a word if nothing matches what was typed.
    await vscode.commands.executeCommand("editor.action.triggerSuggest", { auto: true });
  }
}

module.exports = { suggestWhileTyping };
