import { readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { Estate } from '#test/demo';
import { filesHolding, writeFiles } from '#test/folders';
import { actionable, Scanner } from '#test/scanner';

// None looks like a secret, or has a name that says so.
const PLANTED = {
  file: 'copper-lantern-01',
  environment: 'copper-lantern-02',
  state: 'copper-lantern-03',
  fallback: 'copper-lantern-04',
  key: 'copper-lantern-05-of-the-state',
};

const CODE = `
variable "from_file" { sensitive = true }
variable "from_environment" {}
variable "fallback" {
  sensitive = true
  default   = "${PLANTED.fallback}"
}
resource "demo_secret" "a" { value = var.from_file }
resource "demo_secret" "b" { value = var.from_environment }
resource "demo_secret" "c" { value = var.fallback }
resource "demo_database" "main" { password = "\${"copper-lantern"}-03" }
`;

const ENCRYPTION = `
variable "phrase" { sensitive = true }
terraform {
  encryption {
    key_provider "pbkdf2" "main" {
      passphrase = var.phrase
      iterations = 200000
    }
    method "aes_gcm" "main" { keys = key_provider.pbkdf2.main }
    state { method = method.aes_gcm.main }
    plan { method = method.aes_gcm.main }
  }
}`;

describe.each(['terraform', 'tofu'])('planted secrets under %s', (engine) => {
  it('are in no result, log or file, whether the plan works or a provider quotes them', async () => {
    const estate = new Estate(engine);
    const encrypted = engine === 'tofu';
    const app = estate.write('app', CODE + (encrypted ? ENCRYPTION : ''), {
      files: {
        'prod.tfvars': `from_file = "${PLANTED.file}"\n${encrypted ? `phrase = "${PLANTED.key}"` : ''}`,
      },
    });
    const variables = { TF_VAR_from_environment: PLANTED.environment };
    await app.run(['init', '-var-file=prod.tfvars'], variables);
    await app.run(['apply', '-auto-approve', '-var-file=prod.tfvars'], variables);
    expect(readFileSync(path.join(app.folder, 'terraform.tfstate'), 'utf8').includes(PLANTED.state)).toBe(
      !encrypted,
    );
    const settings = {
      defaults: { engine, account: 'prod', varFiles: ['prod.tfvars'] },
      accounts: { prod: { env: { TF_VAR_from_environment: '${PROD_VALUE}' } } },
    };
    writeFiles(estate.folder, { 'driftline.yaml': JSON.stringify(settings) });
    const scanner = new Scanner(estate.folder, { ...estate.env, PROD_VALUE: PLANTED.environment });

    await estate.cloud.edit(({ objects }) => {
      const database = Object.values(objects).find((object) => object.password === PLANTED.state)!;
      database.tags = { Note: Object.values(PLANTED).slice(0, 4).join(' ') };
    });
    const drifted = await scanner.scan();
    expect(drifted.result.message).toBeNull();
    expect(actionable(drifted)).toEqual(['demo_database.main out-of-band-change']);
    await estate.cloud.fail({ kind: 'leak' });
    const failed = await scanner.scan();
    expect(failed.result).toMatchObject({
      reason: 'plan-failed',
      message: expect.stringContaining('could not parse'),
    });

    expect(JSON.stringify([drifted, failed])).not.toContain('copper-lantern');
    expect(filesHolding(estate.env.DRIFTLINE_DATA_DIR, 'copper-lantern')).toEqual([]);

    if (!encrypted) return;
    app.write({ 'prod.tfvars': 'from_file = "a"\nphrase = "not-the-phrase-of-the-state"' });
    await expect(scanner.scan()).resolves.toSatisfy(({ result }) => result.reason === 'state-unreadable');
  });
});
