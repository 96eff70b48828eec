//! Handing a message to tower-lsp, and making up for where it departs from the specification.

use std::panic::AssertUnwindSafe;

use futures::FutureExt;
use serde_json::json;
use tower_lsp::LspService;
use tower_lsp::jsonrpc::{Error, Request, Response};
use tower_service::Service;

use super::frame::Call;
use crate::backend::Backend;
use crate::capabilities;

/// A request gets a response whatever happens, and a notification never does.
pub fn answer(service: &mut LspService<Backend>, mut call: Call) -> impl Future<Output = Option<Response>> + use<> {
    let (id, is_initialize) = (call.id.clone(), call.method == "initialize");
    if is_initialize {
        // `lsp_types` drops the fields that it does not know, and fails on the values.
        let params = call.params.replace(json!({"capabilities": {}}));
        service.inner().introduce(&params.unwrap_or_default());
    } else if call.method == "shutdown" {
        // Some clients send `{}` for none.
        call.params = None;
    }
    AssertUnwindSafe(service.call(request(call))).catch_unwind().map(move |outcome| {
        let mut result = match outcome {
            Ok(Ok(Some(response))) => response.into_parts().1,
            // tower-lsp passes over an unknown `$/` request as if it were a notification.
            Ok(Ok(None)) => Err(Error::method_not_found()),
            _ => Err(Error::internal_error()),
        };
        if let (true, Ok(result)) = (is_initialize, &mut result) {
            capabilities::add_newer(&mut result["capabilities"]);
        }
        Some(Response::from_parts(id?, result))
    })
}

/// JSON-RPC has no `"params": null`, which tower-lsp sends for none and refuses to take.
pub fn request(Call { method, id, params }: Call) -> Request {
    let mut request = Request::build(method);
    if let Some(params) = params.filter(|params| !params.is_null()) {
        request = request.params(params);
    }
    if let Some(id) = id {
        request = request.id(id);
    }
    request.finish()
}
