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
