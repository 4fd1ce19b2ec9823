// Starts `glslink lsp`, which does all the work.

import { commands, type ExtensionContext, window, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

let client: LanguageClient | undefined;

async function restart(context: ExtensionContext): Promise<void> {
  await deactivate();
  const settings = workspace.getConfiguration("glslink");
  const command = settings.get<string>("path", "glslink");
  const allowsFilter = settings.get<boolean>("allowFilter") === true && workspace.isTrusted;
  const server = {
    command,
    args: allowsFilter ? ["lsp", "--allow-filter"] : ["lsp"],
    // Windows looks for a command in the current folder first, so that must not be the project's.
    options: { cwd: context.extensionPath },
  };
  client = new LanguageClient("glslink", "glslink", server, {
    documentSelector: [{ scheme: "file", language: "glsl" }],
    synchronize: { configurationSection: "glslink" },
  });
  try {
    await client.start();
  } catch {
    void window.showErrorMessage("glslink could not be started. Install it, or name it in the setting glslink.path.");
  }
}

export async function activate(context: ExtensionContext): Promise<void> {
  context.subscriptions.push(
    commands.registerCommand("glslink.restart", () => restart(context)),
    commands.registerCommand("glslink.view", () =>
      commands.executeCommand("editor.action.sourceAction", { kind: "source.view", apply: "never" }),
    ),
    workspace.onDidGrantWorkspaceTrust(() => restart(context)),
    workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("glslink.path") || change.affectsConfiguration("glslink.allowFilter")) {
        await restart(context);
      }
    }),
  );
  await restart(context);
}

export async function deactivate(): Promise<void> {
  if (client?.isRunning()) {
    await client.dispose();
  }
  client = undefined;
}
