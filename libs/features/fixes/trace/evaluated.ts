import { once } from 'es-toolkit';
import { blockAddress } from '#formats/address';
import type { Block } from '#formats/hcl/syntax';
import type { Json } from '#formats/json';
import { Module, type Instance, type Program } from './program.ts';
import type { Sources } from './sources.ts';
import { plainOf } from './value.ts';

const MODULES = /^(?:module\.[^.[]+(?:\[(?:\d+|"(?:[^"\\]|\\.)*")\])?\.)*/;

/** By the address of each instance. */
export type Arguments = Map<string, Json>;

export function differing(before: Arguments, after: Arguments): string[] {
  const addresses = new Set([...before.keys(), ...after.keys()]);
  return [...addresses].filter(
    (address) => JSON.stringify(before.get(address)) !== JSON.stringify(after.get(address)),
  );
}

/** A workspace under one version of the sources. */
export class Evaluated {
  readonly root: Module;
  private readonly modules = once(() => new Map(this.root.all().map((module) => [module.prefix, module])));
  private readonly known: Arguments = new Map();

  constructor(
    program: Program,
    readonly sources: Sources,
  ) {
    this.root = Module.root(program, sources);
  }

  find(address: string): (Instance & { module: Module }) | undefined {
    const module = this.modules().get(MODULES.exec(address)?.[0] ?? '');
    const name = blockAddress(address.slice(module?.prefix.length));
    const found = module?.instancesOf(name).find((one) => one.address === address);
    return module && found && { ...found, module };
  }

  failedValidations(): Block[] {
    return [...this.modules().values()].flatMap((module) => module.failedValidations());
  }

  arguments(isWanted: (block: Block) => boolean = () => true): Arguments {
    const entries = [...this.modules().values()].flatMap((module) =>
      module.instances(module.blocks.filter(isWanted)).map((instance): [string, Json] => {
        const values = this.known.get(instance.address) ?? plainOf(module.arguments(instance));
        this.known.set(instance.address, values);
        return [instance.address, values];
      }),
    );
    return new Map(entries);
  }
}
