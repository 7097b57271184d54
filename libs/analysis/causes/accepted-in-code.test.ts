import { expect, test } from 'vitest';
import type { Finding } from '#contracts/finding';
import { analyseSketch } from '#test/plans';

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
