import { PbfReader, PbfWriter } from "pbf";

/** A protocol buffer type. Reading fills in what is absent, and writing leaves out what is not given. */
export interface Type<Read, Written = Read> {
  readonly absent: Read;
  read(reader: PbfReader, earlier: Read): Read;
  write(writer: PbfWriter, field: number, value: Written): void;
}

export interface Message<Read, Written> extends Type<Read, Written> {
  decode(bytes: Uint8Array): Read;
  encode(value: Written): Uint8Array;
}

export type Read<T extends Type<unknown, never>> = T["absent"];
export type Written<T extends Type<unknown, never>> = Parameters<T["write"]>[2];

export const bool: Type<boolean> = {
  absent: false,
  read: (reader) => reader.readBoolean(),
  write: (writer, field, value) => writer.writeBooleanField(field, value),
};

export const int: Type<number> = {
  absent: 0,
  read: (reader) => reader.readVarint(true),
  write: (writer, field, value) => writer.writeVarintField(field, value),
};

export const string: Type<string> = {
  absent: "",
  // The library's own reader drops a leading byte order mark, with which a name may start.
  read: (reader) => Buffer.from(reader.readBytes()).toString(),
  write: (writer, field, value) => writer.writeStringField(field, value),
};

export const bytes: Type<Uint8Array> = {
  absent: new Uint8Array(),
  read: (reader) => reader.readBytes(),
  write: (writer, field, value) => writer.writeBytesField(field, value),
};

export function repeated<R, W>(type: Type<R, W>): Type<readonly R[], readonly W[]> {
  return {
    absent: [],
    read: (reader, earlier) => [...earlier, type.read(reader, type.absent)],
    write(writer, field, values) {
      for (const value of values) type.write(writer, field, value);
    },
  };
}

type Fields = Readonly<Record<string, readonly [field: number, type: Type<unknown, unknown>]>>;
type ReadFields<F extends Fields> = { readonly [Name in keyof F]: Read<F[Name][1]> };
type WrittenFields<F extends Fields> = { readonly [Name in keyof F]?: Written<F[Name][1]> };

/** A message with the given fields. Any other field is skipped when it is read. */
export function message<F extends Fields>(fields: F): Message<ReadFields<F>, WrittenFields<F>> {
  const entries = Object.entries(fields).map(([name, [field, type]]) => ({ name, field, type }));
  const absent = Object.fromEntries(entries.map(({ name, type }) => [name, type.absent])) as ReadFields<F>;

  function readField(field: number, result: Record<string, unknown>, reader: PbfReader): void {
    const entry = entries.find((candidate) => candidate.field === field);
    if (entry) result[entry.name] = entry.type.read(reader, result[entry.name]);
  }

  function writeFields(value: WrittenFields<F>, writer: PbfWriter): void {
    for (const { name, field, type } of entries) {
      if (value[name] !== undefined) type.write(writer, field, value[name]);
    }
  }

  return {
    absent,
    read: (reader) => reader.readMessage(readField, { ...absent }),
    write: (writer, field, value) => writer.writeMessage(field, writeFields, value),
    decode: (encoded) => new PbfReader(encoded).readFields(readField, { ...absent }),
    encode(value) {
      const writer = new PbfWriter();
      writeFields(value, writer);
      return writer.finish();
    },
  };
}
