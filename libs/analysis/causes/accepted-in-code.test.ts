import { expect, test } from 'vitest';
import type { Finding } from '#contracts/finding';
import { fieldOfBlock } from '#formats/schema/schema';
import { analyseSketch, codeOf, type Sketch } from '#test/plans';
import { watched } from '#test/watched';

const server = {
  address: 'acme_server.a',
  state: { id: 'one', size: 'small', zone: 'a' },
  sets: { size: ['var.size'], zone: ['var.zone'] },
};

function scan(
  cloud: Record<string, string>,
  plan: Record<string, string> | undefined,
  openFindings: Finding[],
) {
  const history = { openFindings, inventory: [], providers: {}, inputsChanged: false, stateChanged: false };
  return analyseSketch([{ ...server, cloud, plan }], { history }).findings;
}

test('drift that no apply reverted stays open when the drift beside it is repaired', () => {
  const both = scan({ size: 'large', zone: 'b' }, { size: 'small' }, []);
  expect(scan({ zone: 'b' }, undefined, both)).toMatchObject([{ attributes: ['zone'], actionable: true }]);
});

test('a value that the code took stays taken while other drift is open', () => {
  const cloud = { size: 'large', zone: 'b' };
  const first = scan(cloud, { size: 'small', zone: 'a' }, []);
  const sizeTaken = scan(cloud, { zone: 'a' }, first);
  expect(scan(cloud, { zone: 'a' }, sizeTaken)).toEqual(sizeTaken);
  expect(scan({ size: 'large' }, undefined, sizeTaken)).toMatchObject([
    { pattern: 'accepted', actionable: false },
  ]);
});

test('taking one field of a block on does not take on the next that changes', () => {
  const disk = (size: number, encrypted: boolean) => ({ disk: [{ size, encrypted }] });
  const scan = watched('resource "acme_server" "a" {\n disk { size = var.size }\n}');
  const at = (cloud: object, plan?: object) => [
    {
      address: 'acme_server.a',
      state: { id: 'a', ...disk(1, true) },
      cloud: { ...cloud },
      ...(plan && { plan: { ...plan } }),
    },
  ];
  scan(at(disk(2, true), disk(1, true)));
  expect(scan(at(disk(2, true)), { merged: true }).toActOn).toEqual([]);
  expect(scan(at(disk(2, false))).toActOn).toHaveLength(1);
});

const optional = { type: 'string', optional: true };
const SCHEMA = fieldOfBlock({
  attributes: { note: optional, zone: { ...optional, computed: true } },
  block_types: {
    disk: {
      nesting_mode: 'list',
      block: { attributes: { name: optional, kind: { ...optional, computed: true } } },
    },
  },
});
const disks = (...kinds: string[]) => ({ disk: kinds.map((kind, index) => ({ name: `d${index}`, kind })) });
const named = (count: number) => ({ disk: Array.from({ length: count }, () => ({ name: {} })) });
const [north, south] = [{ zone: 'north' }, { zone: 'south' }];

test.each<[string, object, object, Partial<Sketch>, boolean]>([
  ['zone = "s${local.rest}"', north, south, {}, true],
  ['note = local.note', { note: 'a' }, { note: 'b' }, {}, true],
  ['disk {}', { disk: [{ name: 'a' }] }, { disk: [{ name: 'b' }] }, { expressions: named(1) }, true],
  ['disk {}\ndisk {}', disks('a'), disks('a', 'a'), { expressions: named(2) }, true],
  ['zone = "${local.zone}"', north, south, {}, false],
  ['zone = "a" == local.b ? "c" : null', north, south, {}, false],
  ['zone = { a = null }[local.b]', north, south, {}, false],
  ['zone = ""', north, south, {}, false],
  ['zone = "s${local.rest}"', north, south, { actions: ['forget'] }, false],
  ['dynamic "disk" {}', { disk: [{ name: 'a' }] }, { disk: [{ name: 'b' }] }, {}, false],
  ['dynamic "disk" {}', disks('a'), disks(), {}, false],
  ['disk {}\ndisk {}', disks('a', 'a'), disks('a', 'b'), { expressions: named(2) }, false],
])(
  'a silent plan of %j, from %j to %j (%j), means that the code agrees: %s',
  (lines, state, cloud, more, agrees) => {
    const { findings } = analyseSketch(
      [{ address: 'acme_server.a', state: { id: 'a', ...state }, cloud: { ...cloud }, ...more }],
      {
        code: codeOf(`resource "acme_server" "a" {\n${lines}\n}`),
        schemas: new Map([['hashicorp/acme acme_server', SCHEMA]]),
      },
    );
    expect(findings.find(({ cause }) => cause === 'out-of-band-change')?.actionable).toBe(!agrees);
  },
);
