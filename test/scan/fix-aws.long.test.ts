import { expect, onTestFinished, test } from 'vitest';
import { driftline } from '#test/cli';
import { FixEstate } from '#test/fix-estates';
import { startMoto } from '#test/lab';

async function estateOf(name: string) {
  const moto = await startMoto();
  onTestFinished(() => moto.stop());
  return new FixEstate(name, moto.endpoint);
}

test('every drift of an estate with shared modules gets a patch that ends it, in two plans', async () => {
  expect(await (await estateOf('folders')).score()).toMatchObject({
    missed: [],
    disturbed: [],
    open: [],
    plans: 2,
  });
});

test('what the inventory found is adopted by imports that change nothing', async () => {
  const estate = await estateOf('adoption');
  await estate.applyAndDrift();
  const { stdout } = await driftline(['inventory', estate.folder, '--json'], { env: estate.env });
  const byHand = JSON.parse(String(stdout)).unmanaged.filter(({ name }: any) =>
    /^(bastion|spare|auditor|exports|\/manual\/exports)$/.test(name),
  );
  expect(byHand).toHaveLength(5);

  const named = [...byHand.map(({ type, id }: any) => `${type}:${id}`), 'aws_iam_user.ci'];
  const { patch, leftOut } = await estate.fix(...named.flatMap((address) => ['--address', address]));
  // The provider cannot import a queue by moto's loopback URL. That must cost the others nothing.
  expect(leftOut).toMatchObject([{ address: expect.stringMatching(/^aws_sqs_queue:/) }]);
  expect(patch).toMatch(/vpc_id += aws_vpc.main.id/);
  expect(patch).toMatch(
    /user += aws_iam_user.ci.name\n\+ +policy_arn = aws_iam_policy.deploy.arn|policy_arn = aws_iam_policy.deploy.arn\n\+ +user += aws_iam_user.ci.name/,
  );
  await estate.apply(patch);
  expect(await estate.planned()).toEqual([]);
});
