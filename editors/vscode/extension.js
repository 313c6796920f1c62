// Starts `sdfc --lsp` for the scripts that VS Code opens.
const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const settings = workspace.getConfiguration("sdfc");
  const folders = settings.get("importFolders").flatMap((folder) => ["-I", folder]);
  const server = { command: settings.get("path"), args: ["--lsp", ...folders] };
  client = new LanguageClient("sdfc", "sdfc", server, { documentSelector: [{ language: "sdfc" }] });
  return client.start();
};

exports.deactivate = () => client?.stop();
