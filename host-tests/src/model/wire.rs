//! The streaming formats in which harnesses expect a model to answer.

use serde_json::{Value, json};

use crate::server::Reply;

/// A step in a harness's own terms.
pub enum Turn {
    Text(&'static str),
    /// A tool's name and input.
    Call(&'static str, Value),
}

#[derive(Clone, Copy)]
pub enum Wire {
    AnthropicMessages,
    OpenAiResponses,
    OpenAiChat,
    Gemini,
}

impl Wire {
    pub(super) fn path(self) -> &'static str {
        match self {
            Self::AnthropicMessages => "/v1/messages",
            Self::OpenAiResponses => "/v1/responses",
            Self::OpenAiChat => "/chat/completions",
            Self::Gemini => ":streamGenerateContent",
        }
    }

    /// Harnesses also ask for titles and summaries, which must not spend a step.
    pub(super) fn is_side_request(self, body: &Value) -> bool {
        match self {
            Self::OpenAiResponses => !body["text"]["format"].is_null(),
            Self::AnthropicMessages | Self::Gemini | Self::OpenAiChat => {
                body["tools"].as_array().is_none_or(Vec::is_empty)
            }
        }
    }

    pub(super) fn reply(self, turn: &Turn, id: &str, request: &Value) -> Reply {
        let events = match self {
            Self::AnthropicMessages => messages(turn, id, &request["model"]),
            Self::OpenAiResponses => responses(turn, id),
            Self::OpenAiChat => chat(turn, id),
            Self::Gemini => gemini(turn),
        };
        let frame = |event: &Value| match event["type"].as_str() {
            Some(name) => format!("event: {name}\ndata: {event}\n\n"),
            None => format!("data: {event}\n\n"),
        };
        Reply {
            status: 200,
            content_type: "text/event-stream",
            body: events.iter().map(frame).collect(),
        }
    }
}

fn messages(turn: &Turn, id: &str, model: &Value) -> Vec<Value> {
    let (block, delta, stop_reason) = match turn {
        Turn::Text(text) => (
            json!({"type": "text", "text": ""}),
            json!({"type": "text_delta", "text": text}),
            "end_turn",
        ),
        Turn::Call(name, input) => (
            json!({"type": "tool_use", "id": format!("toolu_{id}"), "name": name, "input": {}}),
            json!({"type": "input_json_delta", "partial_json": input.to_string()}),
            "tool_use",
        ),
    };
    vec![
        json!({"type": "message_start", "message": {
            "id": format!("msg_{id}"), "type": "message", "role": "assistant", "model": model,
            "content": [], "stop_reason": null, "usage": {"input_tokens": 10, "output_tokens": 1},
        }}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": {"output_tokens": 5}}),
        json!({"type": "message_stop"}),
    ]
}

fn responses(turn: &Turn, id: &str) -> Vec<Value> {
    let item = match turn {
        Turn::Text(text) => json!({
            "type": "message", "role": "assistant", "id": format!("msg_{id}"),
            "content": [{"type": "output_text", "text": text}],
        }),
        Turn::Call(name, input) => {
            json!({"type": "custom_tool_call", "call_id": format!("call_{id}"), "name": name, "input": input})
        }
    };
    let usage = json!({"input_tokens": 10, "output_tokens": 5, "total_tokens": 15});
    vec![
        json!({"type": "response.created", "response": {"id": id}}),
        json!({"type": "response.output_item.done", "item": item}),
        json!({"type": "response.completed", "response": {"id": id, "usage": usage}}),
    ]
}

fn chat(turn: &Turn, id: &str) -> Vec<Value> {
    let (delta, reason) = match turn {
        Turn::Text(text) => (json!({"role": "assistant", "content": text}), "stop"),
        Turn::Call(name, input) => {
            let function = json!({"name": name, "arguments": input.to_string()});
            let call = json!({"index": 0, "id": format!("call_{id}"), "type": "function", "function": function});
            (json!({"role": "assistant", "tool_calls": [call]}), "tool_calls")
        }
    };
    let chunk = |choice| json!({"id": id, "object": "chat.completion.chunk", "created": 1, "model": "m", "choices": [choice]});
    let mut last = chunk(json!({"index": 0, "delta": {}, "finish_reason": reason}));
    last["usage"] = json!({"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15});
    vec![chunk(json!({"index": 0, "delta": delta})), last]
}

fn gemini(turn: &Turn) -> Vec<Value> {
    let part = match turn {
        Turn::Text(text) => json!({"text": text}),
        Turn::Call(name, args) => json!({"functionCall": {"name": name, "args": args}}),
    };
    vec![json!({
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 10, "candidatesTokenCount": 5, "totalTokenCount": 15},
    })]
}
