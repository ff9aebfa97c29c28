import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { aclOfMode } from "../../../src/sandbox/adls/acl-rules.ts";
import { PathNode } from "../../../src/sandbox/adls/tree.ts";
import {
  adls,
  asDefault,
  BASE,
  DIR,
  FILE,
  FS,
  getAcl,
  outcome,
  pages,
  send,
  setAcl,
  useAdls,
} from "./rig.ts";

useAdls();

const LIST = `${FS}?resource=filesystem`;
const names = (reply: { json: { paths: { name: string }[] } }) => reply.json.paths.map(({ name }) => name);

describe("a filesystem", () => {
  it("is created once, has its properties replaced, and is deleted with its data", async () => {
    const target = "datalake/fresh?resource=filesystem";
    expect(await outcome("PUT", target, { headers: { "x-ms-properties": "team=ZGF0YQ==" } })).toBe("201");
    expect(await outcome("PUT", target)).toBe("409 FilesystemAlreadyExists");
    expect((await send("HEAD", target)).headers).toMatchObject({
      "x-ms-properties": "team=ZGF0YQ==",
      "x-ms-namespace-enabled": "true",
      "x-ms-default-encryption-scope": "$account-encryption-key",
    });
    expect(await outcome("PATCH", target, { headers: { "x-ms-properties": "a=not base64" } })).toBe(
      "400 InvalidPropertyName",
    );
    await send("PATCH", target);
    expect(adls.lake.filesystem("datalake/fresh").properties).toBe("");
    expect(await outcome("PUT", "datalake/Fresh?resource=filesystem")).toBe("400 InvalidResourceName");
    expect(await outcome("DELETE", LIST)).toBe("202");
    expect(await outcome("HEAD", FILE)).toBe("404 FilesystemNotFound");
  });

  it("has a root with three spellings, which cannot be deleted", async () => {
    for (const root of ["/", "//", "/%2F"]) expect(await getAcl(FS + root)).toBe(BASE);
    expect(await outcome("HEAD", `${FS}?action=getAccessControl`)).toBe("400 InvalidUri");
    expect(await outcome("DELETE", `${FS}/?recursive=true`)).toBe("400 InvalidUri");
  });

  it("has paths but no ACLs without a hierarchical namespace", async () => {
    const { headers } = await send("HEAD", "flatblobs/exports?resource=filesystem");
    expect(headers["x-ms-namespace-enabled"]).toBe("false");
    expect(await outcome("PUT", "flatblobs/exports/a?resource=file")).toBe("201");
    expect(await setAcl("flatblobs/exports/a", BASE)).toBe("400 HierarchicalNamespaceNotEnabled");
  });
});

describe("a path", () => {
  it("is decoded exactly once", async () => {
    const name = "größe #1?/50%25 + more";
    expect(await outcome("PUT", `${FS}/${encodeURIComponent(name)}?resource=directory`)).toBe("201");
    expect(adls.lake.get(`${FS}/${name}`)?.kind).toBe("directory");
    expect(
      names(await send("GET", `${LIST}&recursive=false&directory=${encodeURIComponent("größe #1?")}`)),
    ).toEqual([name]);
    expect(await outcome("HEAD", `${FS}/50%`)).toBe("400 InvalidUri");
  });

  it("is overwritten by a create, unless that says If-None-Match", async () => {
    const headers = { "if-none-match": "*" };
    expect(await outcome("PUT", `${FILE}?resource=file`, { headers })).toBe("409 PathAlreadyExists");
    expect(await outcome("PUT", `${FILE}?resource=directory`)).toBe("409 PathConflict");
    expect(await outcome("PUT", `${FILE}/a/b?resource=file`)).toBe("409 PathConflict");
    expect((await send("GET", FILE)).text).toBe("text");
    await send("PUT", `${FILE}?resource=file`);
    expect(adls.lake.get(FILE)?.content).toBe("");
  });

  it("shows appended data once it is flushed", async () => {
    expect(await outcome("PATCH", `${FILE}?action=append&position=4`, { body: "ile" })).toBe("202");
    expect(adls.lake.get(FILE)?.content).toBe("text");
    await send("PATCH", `${FILE}?action=flush&position=7`);
    expect(adls.lake.get(FILE)?.content).toBe("textile");
  });

  it("keeps its ACL when it moves", async () => {
    adls.lake.addDirectory(`${FS}/open`, { acl: asDefault("other::rwx") });
    const headers = { "x-ms-rename-source": "/scratch/dir" };
    expect(await outcome("PUT", `${DIR}/inside`, { headers })).toBe("409 InvalidDestinationPath");
    expect(await outcome("PUT", `${FS}/open/moved`, { headers })).toBe("201");
    expect([adls.lake.get(DIR), adls.lake.acl(`${FS}/open/moved`)]).toEqual([undefined, BASE]);
  });

  it("is deleted with its children only when that is asked for", async () => {
    const refused = await send("DELETE", DIR);
    expect([refused.outcome, refused.json.error.code]).toEqual([
      "409 DirectoryNotEmpty",
      "DirectoryNotEmpty",
    ]);
    expect(await outcome("DELETE", `${DIR}?recursive=true`)).toBe("200");
    expect(await outcome("HEAD", `${DIR}?action=getStatus`)).toBe("404 PathNotFound");
  });
});

describe("a listing", () => {
  it("holds strings only, and no ACL", async () => {
    const [directory, file] = (await send("GET", `${LIST}&recursive=true`)).json.paths;
    expect(directory).toMatchObject({ name: "dir", isDirectory: "true", permissions: "rwxr-x---" });
    expect(file).toMatchObject({ name: "dir/file", contentLength: "4", owner: "$superuser" });
    expect(file).not.toHaveProperty("isDirectory");
    expect((await send("HEAD", FILE)).headers.etag).toBe(`"${file.etag}"`);
  });

  it("goes on from a token, which must be encoded and outlives its path", async () => {
    for (const name of ["a", "b/1", "b/2", "c"]) adls.lake.addFile(`${DIR}/${name}`);
    const target = `${LIST}&directory=dir&maxResults=3&recursive=`;
    expect((await pages("GET", `${target}false`)).map(names)).toEqual([
      ["dir/a", "dir/b", "dir/c"],
      ["dir/file"],
    ]);
    const token = (await send("GET", `${target}true`)).headers["x-ms-continuation"] ?? "";
    adls.lake.remove(`${DIR}/b`);
    const next = `${target}true&continuation=`;
    expect(names(await send("GET", next + encodeURIComponent(token)))).toEqual(["dir/c", "dir/file"]);
    expect(await outcome("GET", next + token, { as: "data-owner" })).toBe("400 InvalidQueryParameterValue");
  });

  it("resumes at any path with exactly the rest of the walk", () => {
    const protection = { owner: "", group: "", acl: aclOfMode(0), sticky: false };
    const path = fc.array(fc.constantFrom("a", "a-", "ab", "B", "é"), { minLength: 1, maxLength: 3 });
    const resumes = fc.property(fc.array(path), (paths) => {
      const root = new PathNode("directory", protection);
      for (const steps of paths) {
        steps.reduce(
          (node, name) => node.child(name) ?? node.attach(name, new PathNode("directory", protection)),
          root,
        );
      }
      const walk = (from: string[]) => [...root.walk(from)].map((node) => node.path);
      const all = walk([]);
      for (const steps of paths) expect(walk(steps)).toEqual(all.slice(all.indexOf(steps.join("/"))));
    });
    fc.assert(resumes, { seed: 1 });
  });
});
