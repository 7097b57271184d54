import protobuf from 'protobufjs/minimal.js';

const LENGTH_DELIMITED = 2;

export interface Field {
  number: number;
  /** A string, bytes or a message; for a number, its encoding. */
  value: Buffer;
  /** The field as it was sent, tag included. */
  encoded: Buffer;
}

/** A protobuf message's top-level fields, so that the ones we do not know pass through unchanged. */
export function fieldsOf(message: Buffer): Field[] {
  const reader = protobuf.Reader.create(message);
  const fields: Field[] = [];
  while (reader.pos < reader.len) {
    const start = reader.pos;
    const tag = reader.uint32();
    const wireType = tag & 7;
    const length = wireType === LENGTH_DELIMITED ? reader.uint32() : null;
    const valueStart = reader.pos;
    if (length === null) reader.skipType(wireType);
    else reader.skip(length);
    const value = message.subarray(valueStart, reader.pos);
    fields.push({ number: tag >>> 3, value, encoded: message.subarray(start, reader.pos) });
  }
  return fields;
}

/** The value at a path of field numbers. */
export function fieldAt(message: Buffer | undefined, ...numbers: number[]): Buffer | undefined {
  return numbers.reduce(
    (inner, number) => inner && fieldsOf(inner).find((field) => field.number === number)?.value,
    message,
  );
}

/** The values of a field that repeats. */
export function repeated(message: Buffer | null | undefined, number: number): Buffer[] {
  return (message ? fieldsOf(message) : []).filter((one) => one.number === number).map(({ value }) => value);
}

/** A field that maps names to messages. */
export function mapAt(message: Buffer | null, number: number): Map<string, Buffer | undefined> {
  return new Map(repeated(message, number).map((entry) => [String(fieldAt(entry, 1)), fieldAt(entry, 2)]));
}

/** Encodes a message from its fields by number, as the plugin protocol's definition gives them. */
export function messageOfFields(
  fields: Record<number, string | number | Uint8Array | undefined>,
): Uint8Array {
  const writer = protobuf.Writer.create();
  for (const [number, value] of Object.entries(fields)) {
    if (typeof value === 'number') writer.uint32(Number(number) << 3).uint32(value);
    else if (value !== undefined) writer.uint32((Number(number) << 3) | 2).bytes(Buffer.from(value));
  }
  return writer.finish();
}
