import { once } from "node:events";
import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { sendToAzure } from "../../src/connect/azure/http.ts";

test.each([
  { given: "no length", header: "", connections: 1 },
  { given: "Connection: close", header: "Connection: close\r\n", connections: 3 },
])("three replies to HEAD with $given take $connections connection(s)", async ({ header, connections }) => {
  const sockets = [];
  const server = createServer((socket) => {
    sockets.push(socket);
    socket.on("data", () => socket.write(`HTTP/1.1 200 OK\r\nx-ms-acl: user::rwx\r\n${header}\r\n`));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  for (const path of ["a", "b", "c"]) {
    const reply = await sendToAzure({
      method: "HEAD",
      url: `http://127.0.0.1:${server.address().port}/${path}`,
    });
    expect(reply.headers.get("x-ms-acl")).toBe("user::rwx");
    // The socket is handed back once the reply has ended.
    await new Promise(setImmediate);
  }
  expect(sockets).toHaveLength(connections);
});
