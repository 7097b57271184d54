/** Such as `runner@ci-7 (apply)`. */
export function holderInWords({ who, operation }: { who: string | null; operation: string | null }): string {
  const name = who ?? 'an unknown holder';
  return operation
    ? `${name} (${operation.replace(/^OperationType(\w+)/, (_, kind: string) => kind.toLowerCase())})`
    : name;
}
