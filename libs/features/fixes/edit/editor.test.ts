import fc from 'fast-check';
import { expect, test } from 'vitest';
import { align } from '#formats/hcl/align';
import type { Json } from '#formats/json';
import { calls, edit, editorOf, MODULE, program } from '#test/editor';
import { childAt, plainOf } from '../trace/value.ts';
import { makeTogether } from './batch.ts';

test.each<[string, Record<string, string>, [string, string, Json][], string[]]>([
  [
    'a default gets an input',
    { '/app/main.tf': calls('../vm'), '/vm/main.tf': MODULE },
    [['module.a.vm.this', 'size', 'large']],
    ['/app/main.tf', '+  size   = "large"'],
  ],
  [
    'a list that a loop makes gains and loses items where they are written',
    {
      '/app/main.tf':
        'locals {\n  team = ["ana"]\n  old  = ["bo", "cy"]\n}\nresource "role" "a" {\n  users = [for name in local.team : "user/${name}"]\n  gone  = [for name in local.old : upper(name)]\n}\n',
    },
    [
      ['role.a', 'users', ['user/ana', 'user/tom']],
      ['role.a', 'gone', ['CY']],
    ],
    [
      '/app/main.tf',
      '-  team = ["ana"]',
      '-  old  = ["bo", "cy"]',
      '+  team = ["ana", "tom"]',
      '+  old  = ["cy"]',
    ],
  ],
  [
    'a condition is not given two equal branches',
    {
      '/app/main.tf': 'resource "vm" "a" {\n  size = terraform.workspace == "prod" ? "large" : "small"\n}\n',
    },
    [['vm.a', 'size', 'large']],
    ['/app/main.tf', '-  size = terraform.workspace == "prod" ? "large" : "small"', '+  size = "large"'],
  ],
  [
    'a part of a default gets the whole input',
    { '/app/main.tf': calls('../vendor'), '/vendor/main.tf': MODULE },
    [['module.b.vm.this', 'cpu', 4]],
    ['/app/main.tf', '+', '+  limits = {', '+    cpu    = 4', '+    memory = 2', '+  }'],
  ],
  [
    'a constant in a module that unseen code may call becomes an input',
    { '/app/main.tf': 'module "a" {\n  source = "../library"\n}\n', '/library/main.tf': MODULE },
    [['module.a.vm.this', 'zone', 'b']],
    [
      '/app/main.tf',
      '+  zone   = "b"',
      '/library/main.tf',
      '+variable "zone" {',
      '+  type    = string',
      '+  default = "a"',
      '+}',
      '+',
      '-  zone = "a"',
      '+  zone = var.zone',
    ],
  ],
  [
    'one instance of a count gets a condition',
    { '/app/main.tf': 'resource "vm" "a" {\n  count = 3\n  size  = "small" # for now\n}\n' },
    [['vm.a[1]', 'size', 'large']],
    [
      '/app/main.tf',
      '-  size  = "small" # for now',
      '+  size  = count.index == 1 ? "large" : "small" # for now',
    ],
  ],
  [
    'a change to all instances is one edit',
    {
      '/app/main.tf':
        'locals {\n  size = "small"\n}\nresource "vm" "a" {\n  count = 2\n  size  = local.size\n}\n',
    },
    [
      ['vm.a[0]', 'size', 'large'],
      ['vm.a[1]', 'size', 'large'],
    ],
    ['/app/main.tf', '-  size = "small"', '+  size = "large"'],
  ],
  [
    'a switch is flipped, in a JSON var file',
    {
      '/app/main.tf':
        'variable "on" {}\nresource "vm" "a" {\n  status = var.on ? "Enabled" : "Suspended"\n}\n',
      '/app/a.auto.tfvars.json': '{\n  "on": true\n}\n',
    },
    [['vm.a', 'status', 'Suspended']],
    ['/app/a.auto.tfvars.json', '-  "on": true', '+  "on": false'],
  ],
  [
    'syntax that the grammar lacks does not hide a file',
    {
      '/app/main.tf':
        'resource "vm" "a" {\n  cpu  = 1e3\n  size = "small"\n  tags = {\n    a       = var.a\n    (var.b) = 1\n  }\n}\n',
    },
    [['vm.a', 'size', 'z']],
    ['/app/main.tf', '-  size = "small"', '+  size = "z"'],
  ],
  [
    'an override goes into the later part of a merge, and the defaults stay',
    {
      '/app/main.tf':
        'locals {\n  base = { size = "a" }\n  own  = { zone = "b" }\n}\nresource "vm" "a" {\n  size = merge(local.base, try(jsondecode(local.own), local.own)).size\n}\n',
    },
    [['vm.a', 'size', 'z']],
    ['/app/main.tf', '-  own  = { zone = "b" }', '+  own  = { zone = "b", size = "z" }'],
  ],
  [
    'the only key of a for_each does not set the value for later ones',
    {
      '/app/main.tf': 'module "a" {\n  source   = "../vm"\n  for_each = toset(["x"])\n}\n',
      '/vm/main.tf': MODULE,
    },
    [['module.a["x"].vm.this', 'zone', 'b']],
    [
      '/app/main.tf',
      '+  zone     = each.key == "x" ? "b" : "a"',
      '/vm/main.tf',
      '+variable "zone" {',
      '+  type    = string',
      '+  default = "a"',
      '+}',
      '+',
      '-  zone = "a"',
      '+  zone = var.zone',
    ],
  ],
  [
    'a JSON heredoc that instances share gains interpolations, and one that it has is followed',
    {
      '/app/main.tf':
        'locals {\n  cpu = [1, 1]\n}\nresource "task" "a" {\n  count = 2\n  json  = <<EOF\n{\n  "cpu": ${local.cpu[count.index]},\n  "keep": 30,\n  "ports": [80]\n}\nEOF\n}\n',
    },
    [['task.a[1]', 'json', { cpu: 2, keep: 99, ports: [80, 443] }]],
    [
      ...['/app/main.tf', '-  cpu = [1, 1]', '+  cpu = [1, 2]', '-  "keep": 30,', '-  "ports": [80]'],
      '+  "keep": ${jsonencode(count.index == 1 ? 99 : 30)},',
      '+  "ports": ${jsonencode(concat([80], count.index == 1 ? [443] : []))}',
    ],
  ],
  [
    'nested conditions group to the right',
    {
      '/app/main.tf':
        'locals {\n  n = 1\n}\nresource "vm" "a" {\n  size = local.n == 1 ? "a" : local.n == 2 ? "b" : "c"\n}\n',
    },
    [['vm.a', 'size', 'z']],
    [
      '/app/main.tf',
      '-  size = local.n == 1 ? "a" : local.n == 2 ? "b" : "c"',
      '+  size = local.n == 1 ? "z" : local.n == 2 ? "b" : "c"',
    ],
  ],
  [
    'a default tag is overridden on the one resource',
    {
      '/app/main.tf':
        'provider "aws" {\n  default_tags {\n    tags = { Team = "a" }\n  }\n}\nresource "aws_vpc" "a" {}\nresource "aws_vpc" "b" {}\n',
    },
    [['aws_vpc.a', 'tags', { Team: 'b' }]],
    [
      '/app/main.tf',
      '-resource "aws_vpc" "a" {}',
      '+resource "aws_vpc" "a" {',
      '+  tags = {',
      '+    Team = "b"',
      '+  }',
      '+}',
    ],
  ],
  [
    'the last entry of a JSON heredoc takes its comma along',
    {
      '/app/main.tf':
        'resource "role" "a" {\n  policy = <<EOF\n{\n  "Action": [\n    "a",\n    "b"\n  ]\n}\nEOF\n}\n',
    },
    [['role.a', 'policy', { Action: ['a'] }]],
    ['/app/main.tf', '-    "a",', '-    "b"', '+    "a"'],
  ],
  [
    'a loop over ports gains a port, and a static block goes',
    {
      '/app/main.tf': `resource "group" "a" {
  ingress {
    port = 22
    name = "ssh"
  }

  dynamic "ingress" {
    for_each = [80, 443]
    content {
      port = ingress.value
    }
  }
}
`,
    },
    [
      ['group.a', 'ingress', [{ port: 80 }, { port: 443 }]],
      ['group.a', 'ingress', [{ port: 22, name: 'ssh' }, { port: 80 }, { port: 443 }, { port: 8443 }]],
    ],
    [
      '/app/main.tf',
      '-  ingress {',
      '-    port = 22',
      '-    name = "ssh"',
      '-  }',
      '-',
      '-    for_each = [80, 443]',
      '+    for_each = [80, 443, 8443]',
    ],
  ],
])('%s', (_, files, wanted, lines) => {
  expect(edit(editorOf(files), ...wanted).toSorted()).toEqual(lines.toSorted());
});

test('a root that CLI workspaces share changes for one of them', () => {
  const files = { '/app/main.tf': 'resource "vm" "a" {\n  size = "small"\n}\n' };
  const editor = editorOf(files, program('/app', { cliWorkspace: 'prod' }), [program('/app')]);
  expect(edit(editor, ['vm.a', 'size', 'large']).at(-1)).toBe(
    '+  size = terraform.workspace == "prod" ? "large" : "small"',
  );
});

test("a Terragrunt unit's own inputs override those that it shares", () => {
  const unit = 'include "root" {\n  path = find_in_parent_folders("root.hcl")\n}\n';
  const root =
    'terraform {\n  source = "${get_repo_root()}/modules//vm"\n}\ninputs = {\n  size = "medium"\n}\n';
  const files = {
    '/r/root.hcl': root,
    '/r/a/terragrunt.hcl': unit,
    '/r/b/terragrunt.hcl': unit,
    '/r/modules/vm/main.tf': MODULE,
  };
  const [a, b] = ['/r/a', '/r/b'].map((folder) =>
    program(folder, { terragrunt: { top: '/r', planned: null } }),
  );
  expect(edit(editorOf(files, a, [b!]), ['vm.this', 'size', 'large'])).toEqual([
    '/r/a/terragrunt.hcl',
    '+',
    '+inputs = {',
    '+  size = "large"',
    '+}',
  ]);
});

test.each<[Record<string, string>, string, string, Partial<Program>, string]>([
  [
    { '/app/main.tf': calls('../vendor'), '/vendor/main.tf': MODULE },
    'module.a.vm.this',
    'zone',
    {},
    'zone comes from vendor/main.tf:12. It is in another repository.',
  ],
  [
    { '/app/main.tf': MODULE },
    'vm.this',
    'size',
    { fromEnvironment: { size: 'small' } },
    'size comes from the environment variable TF_VAR_size, at app/main.tf:10',
  ],
  [
    { '/app/main.tf': 'resource "vm" "a" {\n  size = md5("a")\n}\n' },
    'vm.a',
    'size',
    {},
    'size comes from a call of md5(), at app/main.tf:2',
  ],
])(
  'a value that cannot be edited says where it comes from: %#',
  (files, address, attribute, more, message) => {
    expect(() => edit(editorOf(files, program('/app', more)), [address, attribute, 'other'])).toThrow(
      message,
    );
  },
);

test('any tags reach the one instance as text, and formatted code stays formatted', () => {
  const files = {
    '/app/main.tf':
      'module "a" {\n  source   = "../vm"\n  for_each = toset(["x", "y"])\n  tags     = { Team = "a" }\n}\n',
    '/vm/main.tf':
      'variable "tags" {}\n\nresource "vm" "a" {\n  count = 2\n  tags  = merge(var.tags, { Name = "n" })\n}\n',
  };
  const text = fc.oneof(
    fc.string({ minLength: 1, unit: 'grapheme', maxLength: 6 }),
    fc.constantFrom('${a}', '%{if}', '"', '\\', 'a\nb', 'for', '# = {', ' a '),
  );
  const tags = fc.dictionary(
    fc.oneof(
      fc.constantFrom('Team', 'Name'),
      text.filter((key) => !key.includes('\0')),
    ),
    text.filter((one) => !one.includes('\0')),
    { maxKeys: 3, noNullPrototype: true },
  );
  fc.assert(
    fc.property(tags, (wanted) => {
      const editor = editorOf(files);
      edit(editor, ['module.a["x"].vm.a[1]', 'tags', wanted]);
      const tagsOf = (address: string) => plainOf(childAt(editor.instance(address).values, 'tags')!);
      expect(tagsOf('module.a["x"].vm.a[1]')).toEqual(wanted);
      for (const other of ['module.a["x"].vm.a[0]', 'module.a["y"].vm.a[1]'])
        expect(tagsOf(other)).toEqual({ Team: 'a', Name: 'n' });
      for (const file of editor.sources.editedFiles())
        expect(align(editor.sources.textOf(file))).toBe(editor.sources.textOf(file));
    }),
    { numRuns: 30 },
  );
});

test('edits that are checked together give the code that they give one by one', () => {
  const instance = fc.record({
    given: fc.constantFrom('', '  size = "own"\n', '  size = local.shared\n'),
    drift: fc.option(fc.tuple(fc.constantFrom('size', 'size', 'zone'), fc.constantFrom('x', 'y')), {
      freq: 8,
    }),
  });
  let madeTogether = 0;
  const check = fc.property(fc.array(instance, { minLength: 14, maxLength: 20 }), (instances) => {
    const code = instances.map(({ given }, at) => `module "m${at}" {\n  source = "../vm"\n${given}}\n`);
    const files = {
      '/app/main.tf': `locals {\n  shared = "s"\n}\n${code.join('\n')}`,
      '/vm/main.tf': MODULE,
    };
    const changes = instances.flatMap(({ drift }, at) =>
      drift
        ? {
            address: `module.m${at}.vm.this`,
            steps: [drift[0]],
            operation: 'set' as const,
            value: drift[1] + at,
          }
        : [],
    );
    const [alone, together] = [false, true].map((isTogether) => {
      const editor = editorOf(files);
      editor.expect(changes);
      if (isTogether) madeTogether += makeTogether(editor, changes, () => false).size;
      for (const change of changes) editor.make(change);
      return Object.keys(files).map((file) => editor.sources.textOf(file));
    });
    expect(together).toEqual(alone);
  });
  fc.assert(check, { seed: 17, numRuns: 8 });
  expect(madeTogether).toBeGreaterThan(20);
});
