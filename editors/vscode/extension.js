// Starts `seraph-kit server`. All the checking and completing is the server's.
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");
const { findProgram, whyNoServer } = require("./program");
const { suggestWhileTyping } = require("./suggestions");

const SETTING = "seraph-kit.command";
// By name, since other extensions give files such as SKILL.md a language of their own.
const FILES = [{ scheme: "file", pattern: "**/*.{md,markdown,txt,yaml,yml,json,toml}" }];
const NOT_FOUND = `seraph-kit is neither in this workspace's .venv nor on PATH. \
To install it, run pip install ".[lsp]" in a clone of seraph-kit.`;

let output;
let running;
let lastChange = Promise.resolve();

function activate(context) {
  output = vscode.window.createOutputChannel("seraph-kit", { log: true });
  context.subscriptions.push(
    output,
    vscode.commands.registerCommand("seraph-kit.restart", restart),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration(SETTING) && restart()),
  );
  return restart();
}

/** Restarts wait for each other, so that there is never a second server. */
function restart() {
  lastChange = lastChange.then(stop).then(start).catch((error) => output.error(error));
  return lastChange;
}

async function start() {
  const setting = vscode.workspace.getConfiguration().get(SETTING).trim();
  const folders = (vscode.workspace.workspaceFolders ?? []).map((folder) => folder.uri.fsPath);
  const program = findProgram(setting, folders);
  if (!program) {
    return complain(setting ? `The setting ${SETTING} names no program that exists.` : NOT_FOUND);
  }
  output.info(`Starting ${program} server`);
  const reason = await whyNoServer(program);
  if (reason) {
    return complain(reason);
  }
  const server = { command: program, args: ["server"] };
  const client = new LanguageClient("seraph-kit", server, { documentSelector: FILES, outputChannel: output });
  await client.start();
  running = { client, suggestions: suggestWhileTyping(client, FILES) };
}

async function stop() {
  const old = running;
  running = undefined;
  old?.suggestions.dispose();
  await old?.client.dispose().catch((error) => output.error(error));
}

/** It does not wait for an answer, which may never come. */
function complain(message) {
  output.error(message);
  vscode.window.showErrorMessage(message, "Try Again", "Choose the Program").then((choice) => {
    if (choice === "Try Again") {
      restart();
    } else if (choice) {
      vscode.commands.executeCommand("workbench.action.openSettings", SETTING);
    }
  });
}

module.exports = { activate, deactivate: () => lastChange.then(stop) };
