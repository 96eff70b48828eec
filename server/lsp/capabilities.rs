//! What the server offers.

use lsp_types::*;

use crate::commands;
use crate::options::Options;

pub fn of_server(options: &Options) -> ServerCapabilities {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        ..Default::default()
    };
    let actions = CodeActionOptions {
        code_action_kinds: Some(vec![CodeActionKind::QUICKFIX]),
        resolve_provider: Some(true),
        ..Default::default()
    };
    let diagnostics =
        DiagnosticOptions { identifier: Some("trajlint".into()), inter_file_dependencies: true, ..Default::default() };
    let folders =
        WorkspaceFoldersServerCapabilities { supported: Some(true), change_notifications: Some(OneOf::Left(true)) };
    let styles = SemanticTokensOptions {
        legend: crate::requests::styles::legend(),
        full: Some(SemanticTokensFullOptions::Bool(true)),
        ..Default::default()
    };
    ServerCapabilities {
        position_encoding: Some(options.encoding.kind()),
        text_document_sync: Some(sync.into()),
        diagnostic_provider: options.pulls_diagnostics().then_some(DiagnosticServerCapabilities::Options(diagnostics)),
        semantic_tokens_provider: options.plugin.virtual_documents.then(|| styles.into()),
        hover_provider: Some(true.into()),
        definition_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        call_hierarchy_provider: Some(true.into()),
        code_action_provider: Some(if options.takes_code_actions() { actions.into() } else { true.into() }),
        code_lens_provider: Some(CodeLensOptions { resolve_provider: None }),
        document_symbol_provider: Some(OneOf::Right(DocumentSymbolOptions {
            label: Some("trajlint".into()),
            work_done_progress_options: Default::default(),
        })),
        workspace_symbol_provider: Some(OneOf::Left(true)),
        folding_range_provider: Some(true.into()),
        inlay_hint_provider: Some(OneOf::Right(InlayHintServerCapabilities::Options(InlayHintOptions {
            resolve_provider: Some(true),
            ..Default::default()
        }))),
        document_link_provider: Some(DocumentLinkOptions {
            resolve_provider: None,
            work_done_progress_options: Default::default(),
        }),
        execute_command_provider: Some(ExecuteCommandOptions {
            commands: commands::ALL.map(str::to_owned).into(),
            ..Default::default()
        }),
        workspace: Some(WorkspaceServerCapabilities { workspace_folders: Some(folders), file_operations: None }),
        ..Default::default()
    }
}

/// What `lsp_types` has no field for.
pub fn add_newer(capabilities: &mut serde_json::Value) {
    capabilities["workspace"]["textDocumentContent"] = serde_json::json!({"schemes": [crate::uri::SCHEME]});
}
