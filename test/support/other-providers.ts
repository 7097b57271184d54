import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { analyse } from '#analysis/analyse';
import { analyseScan } from '#analysis/fleet/analyse-scan';
import { severityRank, type Finding } from '#contracts/finding';
import { changedResources } from '#formats/plan/changed';
import { parsePlan } from '#formats/plan/plan';
import { parseSchemas } from '#formats/schema/document';
import { readCode } from '#sources/code';
import { packagePath } from '#system/package-root';

/** `dangerous` must be high or critical, `real` actionable, `contested` low, and `harmless` not actionable. No plan shows `invisible`. */
type Label = 'dangerous' | 'real' | 'contested' | 'harmless' | 'invisible';

/** `alone` is `explain PLAN`, and `informed` adds `--dir` and `--schema`, as a scan has them. */
export const VIEWS = ['alone', 'informed'] as const;
type View = (typeof VIEWS)[number];

const FOLDER = packagePath('test', 'fixtures', 'other-providers');

/** Plans from a real server, before and after `changes.sh`, whose `#:` lines label what it does. */
export class Recording {
  constructor(readonly name: string) {}

  static all() {
    const names = readdirSync(FOLDER).filter((name) => existsSync(path.join(FOLDER, name, 'plan.json')));
    return names.map((name) => new Recording(name));
  }

  /** For the slower checks, which only `npm run test:long` makes on the later sets. */
  static some() {
    return Recording.all().filter(({ name }) => process.env.LONG_TESTS || !/-[3-9]$/.test(name));
  }

  file(name: string) {
    return path.join(FOLDER, this.name, name);
  }

  labels() {
    const lines = readFileSync(this.file('changes.sh'), 'utf8').matchAll(/^#: (\w+) (.+)$/gm);
    return new Map([...lines].map(([, label, address]) => [address!, label as Label]));
  }

  analyse(view: View, file = 'plan.json') {
    const plan = parsePlan(readFileSync(this.file(file), 'utf8'));
    if (view === 'alone') return analyse({ name: this.name, plan });
    const schemas = parseSchemas(readFileSync(this.file('schema.json'), 'utf8'), '', changedResources(plan));
    return analyse({ name: this.name, plan, schemas, code: readCode(this.file('')) });
  }

  /** The scan of `plan.json`, and the next one after an apply has written all of its drift into state. */
  absorb() {
    const read = (file: string) => parsePlan(readFileSync(this.file(file), 'utf8'));
    const { result: first, learned } = analyseScan({
      name: this.name,
      salt: 'salt',
      plan: read('plan.json'),
    });
    const history = {
      ...learned,
      openFindings: first.findings,
      inventory: [],
      providers: {},
      inputsChanged: false,
      stateChanged: true,
    };
    return [
      first,
      analyseScan({ name: this.name, salt: 'salt', plan: { ...read('plan.json'), drift: [] }, history })
        .result,
    ];
  }

  /** Each list names the addresses that went wrong in that way. An address with no label was not touched. */
  score(view: View) {
    const labels = this.labels();
    const acting = this.analyse(view).findings.filter(({ actionable }) => actionable);
    const reaches = (address: string, severity: Finding['severity']) =>
      acting.some((one) => one.address === address && severityRank(one.severity) >= severityRank(severity));
    const labelled = (...kinds: Label[]) =>
      [...labels.keys()].filter((one) => kinds.includes(labels.get(one)!));
    return {
      hidden: labelled('dangerous', 'real').filter((address) => !reaches(address, 'info')),
      underrated: labelled('dangerous').filter((address) => !reaches(address, 'high')),
      overrated: labelled('real').filter((address) => reaches(address, 'high')),
      noisy: [
        ...acting
          .map(({ address }) => address)
          .filter((one) => (labels.get(one) ?? 'harmless') === 'harmless'),
        ...labelled('contested').filter((address) => reaches(address, 'medium')),
      ],
      untouched: this.analyse(view, 'untouched.json')
        .findings.filter(({ actionable }) => actionable)
        .map(({ address }) => address),
    };
  }
}
