import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';

export interface ToolCall {
  name: string;
  input: object;
}

export interface ContentBlock {
  type?: string;
  text?: string;
  content?: string | ContentBlock[];
}

export interface ApiRequest {
  system: ContentBlock[];
  tools?: { name: string }[];
  messages: { role: string; content: string | ContentBlock[] }[];
}

/** Starts a loopback Messages API that records requests, responds with one of `tools` per turn, and then with "ok". */
export async function startMockApi(tools: ToolCall[]) {
  const requests: ApiRequest[] = [];
  const server = createServer((request, response) => {
    if (!/^\/v1\/messages(\?|$)/.test(request.url ?? '')) return void response.writeHead(404).end('{}');
    void json(request).then((body) => {
      const turn = requests.push(body as ApiRequest);
      streamResponse(response, tools[turn - 1], turn);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests, close: () => server.close() };
}

function streamResponse(response: ServerResponse, tool: ToolCall | undefined, turn: number) {
  const sendEvent = (type: string, body: object) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...body })}\n\n`);
  const block = tool
    ? { type: 'tool_use', id: `toolu_${turn}`, name: tool.name, input: {} }
    : { type: 'text', text: '' };
  const delta = tool
    ? { type: 'input_json_delta', partial_json: JSON.stringify(tool.input) }
    : { type: 'text_delta', text: 'ok' };
  const usage = { input_tokens: 1, output_tokens: 1 };
  const message = { id: `msg_${turn}`, type: 'message', role: 'assistant', model: 'mock', content: [], usage };
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  sendEvent('message_start', { message });
  sendEvent('content_block_start', { index: 0, content_block: block });
  sendEvent('content_block_delta', { index: 0, delta });
  sendEvent('content_block_stop', { index: 0 });
  sendEvent('message_delta', { delta: { stop_reason: tool ? 'tool_use' : 'end_turn' }, usage });
  sendEvent('message_stop', {});
  response.end();
}
