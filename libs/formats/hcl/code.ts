import type { FileLocation } from '#contracts/finding';
import type { HclAttribute } from './body.ts';
import type { Expression } from './syntax.ts';

/** Everything here is as written, so it can hold secrets. Files are relative to the root module. */
export interface CodeAttribute extends Pick<HclAttribute, 'source' | 'value'> {
  location: FileLocation;
}

export interface ResourceCode {
  mode: 'managed' | 'data' | 'ephemeral';
  type: string;
  name: string;
  location: FileLocation;
  /** With `count` and `for_each`, and the first nested block of each type, whose source is empty. */
  attributes: Map<string, CodeAttribute>;
  lifecycle: {
    location: FileLocation | null;
    preventDestroy: boolean;
    createBeforeDestroy: boolean;
    /** As written, such as `tags["Owner"]`; `['all']` for all. */
    ignoreChanges: string[];
    ignoreChangesLocation: FileLocation | null;
  };
}

export interface ModuleCall {
  name: string;
  source: string;
  version: string | null;
  location: FileLocation;
  attributes: Map<string, CodeAttribute>;
}

export interface ProviderRequirement {
  localName: string;
  /** As written, such as hashicorp/aws, which is also the default for the name `aws`. */
  source: string;
  constraint: string | null;
  location: FileLocation;
}

export interface VariableCode {
  name: string;
  /** Marked sensitive or ephemeral. */
  sensitive: boolean;
  default: CodeAttribute | null;
  /** As written. */
  type?: string;
}

export interface BackendCode {
  /** `cloud` for a cloud block. */
  type: string;
  /** The literal settings. A nested block such as `workspaces` is an object. */
  settings: Record<string, unknown>;
  /** Settings that refer to variables or locals, which OpenTofu allows, as written. */
  expressions: Record<string, string>;
  location: FileLocation;
}

export interface ModuleFacts {
  backend: BackendCode | null;
  requiredVersions: string[];
  /** Has OpenTofu's `encryption` block. */
  encrypted: boolean;
  providers: ProviderRequirement[];
  providerBlocks: {
    name: string;
    location: FileLocation;
    attributes: Map<string, CodeAttribute>;
    hasSettings: boolean;
  }[];
  calls: ModuleCall[];
  /** Managed resources, data sources (those of `check` blocks too) and ephemeral resources. */
  resources: ResourceCode[];
  variables: VariableCode[];
  locals: Map<string, CodeAttribute>;
  moved: { from: string; to: string }[];
  functions: string[];
}

export interface ModuleCode extends ModuleFacts {
  /** The names of the calls that lead here, joined by dots; empty for the root. */
  key: string;
  /** Relative to the root module. */
  folder: string;
  /** For a module from a registry, the installed version. */
  version: string | null;
}

/** A root module and the modules that it calls. */
export interface Code {
  root: ModuleCode;
  /** By key, the root included. */
  modules: Map<string, ModuleCode>;
  /** Keys of modules that are called but not on disk. */
  missingModules: string[];
  /** Files that could not be read, each with its place and cause. Their facts are missing. */
  problems: string[];
  /** Parses an argument's source. It comes with the code, since loading the grammar is slow. */
  parse(source: string): Expression | undefined;
}
