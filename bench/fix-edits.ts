// The time that finding the edits takes, without any plan: a tenth of the instances have drifted.
import { makeTogether } from '#features/fixes/edit/batch';
import { Editor } from '#features/fixes/edit/editor';
import { Sources } from '#features/fixes/trace/sources';

const range = (length: number) => Array.from({ length }, (_, at) => at);
const QUEUE =
  'variable "timeout" {}\n\nresource "queue" "this" {\n  timeout = var.timeout\n  size    = 1\n  tags    = { Team = "a" }\n}\n';

const SHAPES: Record<
  string,
  (size: number) => { files: Record<string, string>; address: (at: number) => string; argument: string }
> = {
  'resources in one file': (size) => ({
    files: {
      '/app/main.tf': range(size)
        .map((at) => `resource "queue" "q${at}" {\n  timeout = 30\n}\n`)
        .join('\n'),
    },
    address: (at) => `queue.q${at}`,
    argument: 'timeout',
  }),
  'module instances from a var file': (size) => ({
    files: {
      '/app/main.tf':
        'variable "queues" {}\n\nmodule "q" {\n  source   = "../queue"\n  for_each = var.queues\n  timeout  = each.value.timeout\n}\n',
      '/app/terraform.tfvars': `queues = {\n${range(size)
        .map((at) => `  q${at} = {\n    timeout = 30\n  }\n`)
        .join('')}}\n`,
      '/queue/main.tf': QUEUE,
    },
    address: (at) => `module.q["q${at}"].queue.this`,
    argument: 'timeout',
  }),
  'module calls, and a constant in the module': (size) => ({
    files: {
      '/app/main.tf': range(size)
        .map((at) => `module "q${at}" {\n  source  = "../queue"\n  timeout = 30\n}\n`)
        .join('\n'),
      '/queue/main.tf': QUEUE,
    },
    address: (at) => `module.q${at}.queue.this`,
    argument: 'size',
  }),
};

for (const [name, shape] of Object.entries(SHAPES)) {
  for (const size of [100, 1000, 4000]) {
    const { files, address, argument } = shape(size);
    const list = (folder: string) => Object.keys(files).flatMap((file) => file.split(`${folder}/`)[1] ?? []);
    const started = process.cpuUsage();
    const editor = new Editor(
      {
        folder: '/app',
        cliWorkspace: 'default',
        varFiles: [],
        fromEnvironment: {},
        terragrunt: null,
        installed: new Map(),
        objects: new Map(),
      },
      new Sources({
        read: (file) => files[file] ?? null,
        list,
        realPath: (file) => file,
        whyFixed: () => null,
      }),
      {
        readersOf: () => [],
        nameOf: (file) => file,
        hasUnseenReaders: () => false,
        referencesIn: () => () => null,
      },
    );
    const changes = range(size / 10).map((at) => ({
      address: address(at * 10),
      steps: [argument],
      operation: 'set' as const,
      value: 100 + at,
    }));
    editor.expect(changes);
    makeTogether(editor, changes, () => false);
    for (const change of changes) editor.make(change);
    console.log(
      `${size} ${name}, ${changes.length} edits: ${(process.cpuUsage(started).user / 1e6).toFixed(1)} CPU seconds`,
    );
  }
}
