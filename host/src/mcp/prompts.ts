import type { Server } from '@modelcontextprotocol/sdk/server/index.js';
import {
  ErrorCode,
  GetPromptRequestSchema,
  ListPromptsRequestSchema,
  McpError,
} from '@modelcontextprotocol/sdk/types.js';
import { brief } from '../common/text.ts';
import { promptsFor, renderPrompt } from '../guidance/prompts.ts';
import type { Toolbox } from '../tools/toolbox.ts';

export function servePrompts(server: Server, toolbox: Toolbox): void {
  server.setRequestHandler(ListPromptsRequestSchema, () => ({
    prompts: promptsFor(toolbox.mode).map(({ name, description, inputs }) => ({
      name,
      description,
      arguments: inputs,
    })),
  }));
  server.setRequestHandler(GetPromptRequestSchema, ({ params: { name, arguments: given = {} } }) => {
    const prompt = promptsFor(toolbox.mode).find((each) => each.name === name);
    if (!prompt) throw new McpError(ErrorCode.InvalidParams, `There is no prompt ${brief(name)}. See prompts/list.`);
    const lacking = prompt.inputs.find((input) => input.required && !given[input.name]);
    if (lacking) throw new McpError(ErrorCode.InvalidParams, `The prompt ${name} needs ${lacking.name}.`);
    const text = renderPrompt(prompt, given, toolbox.mode);
    return { description: prompt.description, messages: [{ role: 'user', content: { type: 'text', text } }] };
  });
}
