import { expect, test } from 'vitest';
import type { Json } from '#formats/json';
import { edit, editorOf, MODULE, program } from '#test/editor';

const JSON_CODE = {
  variable: { size: { type: 'string', default: 'small' } },
  locals: { zones: { a: 'north', b: 'south' } },
  module: { web: { source: '../vm' }, api: { source: '../vm' } },
  resource: {
    vm: {
      one: {
        '//': 'A note',
        size: '${var.size}',
        zone: '${lookup(local.zones, "a")}',
        disk: { size: 10 },
        tags: { A: 'a' },
      },
      many: { count: 2, size: 'small' },
    },
  },
};

test.each<[string, [string, string, Json], string[]]>([
  ['a default', ['vm.one', 'size', 'large'], ['"default": "large"']],
  ['a local behind a function', ['vm.one', 'zone', 'east'], ['"a": "east",']],
  ['a block that is written as an object', ['vm.one', 'disk', [{ size: 20 }]], ['"size": 20']],
  [
    'a tag that looks like a template',
    ['vm.one', 'tags', { A: 'a', B: '${b}' }],
    ['"A": "a",', '"B": "$${b}"'],
  ],
  ['a new argument', ['vm.one', 'ports', [80]], ['},', '"ports": [', '80', ']']],
  ['a new block', ['vm.one', 'log', [{ days: 3 }]], ['},', '"log": [', '{', '"days": 3', '}', ']']],
  [
    'one instance of two',
    ['vm.many[1]', 'size', 'large'],
    [String.raw`"size": "${'$'}{count.index == 1 ? \"large\" : \"small\"}"`],
  ],
  [
    'an input of a module',
    ['module.api.vm.this', 'size', 'large'],
    ['"source": "../vm",', '"size": "large"'],
  ],
])('JSON code keeps its layout: %s', (_, wanted, added) => {
  const files = { '/app/main.tf.json': `${JSON.stringify(JSON_CODE, null, 4)}\n`, '/vm/main.tf': MODULE };
  const editor = editorOf(
    files,
    program('/app', { objects: new Map([['vm.one', { disk: [{ size: 20 }] }]]) }),
  );
  const lines = edit(editor, wanted).flatMap((line) => (line.startsWith('+') ? line.slice(1).trim() : []));
  const text = editor.sources.textOf('/app/main.tf.json');
  expect(lines.toSorted()).toEqual(added.toSorted());
  expect(text).toBe(`${JSON.stringify(JSON.parse(text), null, 4)}\n`);
});
