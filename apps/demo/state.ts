import { readFileSync } from 'node:fs';

interface State {
  resources: {
    module?: string;
    mode: string;
    type: string;
    name: string;
    instances: { index_key?: string | number; attributes: { id: string } }[];
  }[];
}

export function idInState(stateFile: string, address: string): string {
  const { resources } = JSON.parse(readFileSync(stateFile, 'utf8')) as State;
  for (const { module, type, name, instances } of resources.filter(({ mode }) => mode === 'managed')) {
    const resource = [module, type, name].filter(Boolean).join('.');
    for (const { index_key: key, attributes } of instances) {
      if (address === (key === undefined ? resource : `${resource}[${JSON.stringify(key)}]`))
        return attributes.id;
    }
  }
  throw new Error(`${stateFile} has no ${address}`);
}
