import { existsSync } from 'node:fs';
import path from 'node:path';
import { parseHcl } from '#formats/hcl';
import { valuesOf } from '#formats/hcl-body';
import { UserError } from '#system/errors';
import { checkInside, isInside, readHclFile, readModuleFolder } from '../module-folder.ts';
import { expandVariables } from '../variables.ts';
import type { BackendSettings, Workspace } from '../workspace.ts';
import type { CodeFolder } from './roots.ts';

/** Completes a workspace's backend from its files. A fault in one of them becomes its problem. */
export function withInputs(workspace: Workspace, root: CodeFolder, top: string, boundary: string): Workspace {
  const folder = path.join(top, root.path);
  try {
    for (const file of workspace.varFiles) checkNamedFile(folder, file, boundary);
    return { ...workspace, backend: backendOf(workspace, root, folder, boundary) };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return {
      ...workspace,
      problem: workspace.problem ?? { reason: 'invalid-configuration', message: error.message },
    };
  }
}

/** The configuration may name a file anywhere, but a link in the source may not lead out of it. */
function checkNamedFile(folder: string, file: string, boundary: string): void {
  const full = path.resolve(folder, file);
  if (!existsSync(full)) {
    throw new UserError(
      `${file} does not exist. varFiles and backendConfig are relative to the root module.`,
    );
  }
  if (isInside(boundary, full)) checkInside(boundary, folder, file);
}

function backendOf(
  workspace: Workspace,
  root: CodeFolder,
  folder: string,
  boundary: string,
): BackendSettings {
  const skipsTofuFiles =
    workspace.engine === 'terraform' && root.files.some((name) => name.includes('.tofu'));
  const { backend } = skipsTofuFiles
    ? readModuleFolder(folder, '.', { boundary, tofu: false }).facts
    : root.facts;
  let settings = { ...backend?.settings };
  for (const item of workspace.backendConfig) {
    if (!item.includes('=')) checkNamedFile(folder, item, boundary);
    settings = { ...settings, ...(item.includes('=') ? pairOf(item) : valuesOf(readHclFile(folder, item))) };
  }
  const [unresolved] = Object.keys(backend?.expressions ?? {}).filter((key) => !(key in settings));
  if (unresolved !== undefined) {
    throw new UserError(`The backend's ${unresolved} is an expression. Give its value in backendConfig.`);
  }
  return { type: backend?.type ?? 'local', settings };
}

function pairOf(item: string): Record<string, unknown> {
  const key = item.slice(0, item.indexOf('=')).trim();
  const text = expandVariables(item.slice(item.indexOf('=') + 1));
  const isHcl = /^([[{]|(true|false)$)/.test(text);
  return isHcl ? valuesOf(parseHcl(`${key} = ${text}`, `backendConfig ${key}`)) : { [key]: text };
}
