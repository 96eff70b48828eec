//! The kinds of secret in gitleaks' default rules, each drawn at random in the shape that its issuer gives it.
//!
//! Left out are its rules for client ids and public keys, which are no secrets, and for file names.

use super::super::redact;

/// In a shape, `{a20}` is 20 letters and digits, `{h}` hexadecimal, `{l}` lower case and digits, `{u}` capitals and
/// digits, `{c}` letters, `{d}` digits, `{w}` has `-` and `_` too, and `{b}` is base64. `{uuid}` is one.
const BY_SHAPE: &str = "A3-{u6}-{u11}-{u5}-{u5}-{u5} ops_eyJ{b250} p8e-{a32} AGE-SECRET-KEY-1{u58} pat{a14}.{h64} LTAI{a20} \
    sk-ant-admin01-{w93}AA sk-ant-api03-{w93}AA AKCp{a69} cmVmd{a59} ATATT3{w186} sc_{l12}.{l4}.acc-{l12}.{w60} AKIA{u16} \
    ASIA{u16} ABSK{b120} bedrock-api-key-{b90} {a3}8Q~{w34} 4b1d{a38} CLOJARS_{l60} v1.0-{h24}-{h146} dapi{h32} \
    dnkey-{l26}-{l52} doo_v1_{h64} dop_v1_{h64} dor_v1_{h64} {a24}.{a6}.{w27} dp.pt.{a43} sl.{w135} duffel_test_{w43} \
    dt0c01.{u24}.{u64} EZAK{a54} EZTK{a54} EAAM{a120} FLWSECK_TEST-{h32}-X fo1_{w43} fm1a_{b100} fm2_{b100} fio-u-{w64} \
    AIza{w35} ghu_{a36} ghs_{a36} gho_{a36} ghp_{a36} ghr_{a36} github_pat_{a22}_{a59} glcbt-64_{w20} gldt-{w20} \
    glffct-{w20} glft-{w20} glimt-{w25} glagent-{w50} gloas-{w64} glpat-{w20} glpat-{w40}.{l9} glptt-{h40} \
    GR1348941{w20} glrt-{w20} glrt-t1_{w40}.{l9} glsoat-{w20} _gitlab_session={l32} eyJrIjoi{a80} glc_{b60} \
    glsa_{a32}_{h8} pat.{w22}.{h24}.{a20} {a14}.atlasv1.{a67} HRKU-AA{w58} hf_{c34} api_org_{c34} ico-{a32} \
    s-s4t2ud-{h64} eyJ{a20}.eyJ{w40}.{w43} ZXlKaGJHY2lPaU{b60} lin_api_{a40} {h32}-us12 key-{h32} {a6}_{a29}_mmk \
    https://shop.webhook.office.com/webhookb2/x/IncomingWebhook/{h32}/{uuid} NRJS-{h19} NRII-{a32} NRAK-{u27} \
    ntn_{d11}{a35} npm_{a36} API-{u26} sk-proj-{w74}T3BlbkFJ{w74} sk-{a48} sha256~{w43} pplx-{a48} pscale_tkn_{w43} \
    pscale_oauth_{w43} pscale_pw_{w43} PMAK-{h24}-{h34} pnu_{a36} pul-{h40} pypi-{w90} rdme_{l70} rubygems_{h48} \
    tk-us-{w48} SG.{w22}.{w43} xkeysib-{h64}-{a16} sntrys_eyJ{b90}_{b43} sntryu_{h64} sm_aat_{a16} sm_pat_{a16} \
    sm_sat_{a16} shippo_live_{h40} shpat_{h32} shpca_{h32} shppa_{h32} shpss_{h32} https://{h8}:{h8}@gems.example.com \
    xapp-1-{u11}-{d13}-{h64} xoxb-{d12}-{d13}-{a24} xoxe.xoxp-1-{u164} xoxe-1-{u146} xoxs-{d10}-{d10}-{d10}-{h64} \
    xoxa-2-{a40} xoxp-{d12}-{d12}-{d12}-{h32} https://hooks.slack.com/services/T{u10}/B{u10}/{a24} \
    https://hooks.slack.com/triggers/{a50} squ_{h40} sgp_{h16}_{h40} sq0atp-{w22} EAAA{w60} sk_live_{a24} rk_prod_{a99} \
    {d10}:A{w34} SK{h32} tfp_{w59} hvb.{w140} hvs.{w95} s.{a24} AQVN{w36}";

/// These have no mark of their own, and are known beside their service's name.
const BY_NAME: &str = "adafruit_key:{w32} airtable_api_key:{a17} algolia_key:{l32} alibaba_secret:{a30} asana_secret:{l32} \
    jira_token:{a24} beamer_token:b_{w44} bitbucket_secret:{w64} bittrex_access_key:{l32} meraki_key:{h40} \
    cloudflare_key:{w40} cloudflare_global_key:{h37} codecov_token:{l32} co_api_key:{a40} coinbase_token:{w64} \
    confluent_token:{u16} confluent_secret:{a64} contentful_token:{w43} datadog_key:{h40} discord_token:{h64} \
    discord_secret:{w32} drone_token:{a32} dropbox_secret:{l15} etsy_token:{l24} facebook_token:{d15}|{w27} \
    facebook_secret:{h32} fastly_token:{w32} finicity_secret:{a20} finnhub_token:{l20} flickr_token:{l32} \
    secret_key:sk_{b29} freshbooks_token:{l64} gitter_token:{h40} gocardless_token:live_{w40} heroku_api_key:{uuid} \
    hubspot_key:{uuid} intercom_token:{w60} jfrog_key:{a73} jfrog_token:{a64} kraken_token:{b88} kucoin_token:{h24} \
    kucoin_secret:{uuid} launchdarkly_token:{w40} linear_secret:{h32} linkedin_secret:{a16} lob_key:live_{h35} \
    looker_secret:{a24} mailgun_signing_key:{h32}-{h8}-{h8} mapbox_token:pk.{a60}.{a22} mattermost_token:{l26} \
    messagebird_key:{a25} netlify_token:{w43} nytimes_key:{a32} okta_token:00{w40} plaid_token:access-sandbox-{uuid} \
    plaid_secret:{h30} private_ai_token:{l32} rapidapi_key:{l50} sendbird_token:{h40} sentry_token:{h64} \
    snyk_token:{uuid} sonar_token:{h40} squarespace_token:{uuid} sumo_access_key:{a64} travis_token:{a22} \
    twitch_token:{l30} twitter_secret:{a45} twitter_token:{d18}-{a30} twitter_api_key:{a25} yandex_token:t1.{w40}.{w86} \
    yandex_secret:YC{w38} zendesk_secret:{a40} administrator_login_password:{w12}";

const DRAWS: usize = 100;

/// A seeded xorshift generator.
struct Random(u64);

impl Random {
    fn pick(&mut self, alphabet: &str) -> char {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        char::from(alphabet.as_bytes()[(self.0 >> 20) as usize % alphabet.len()])
    }

    /// A sample of `shape`, and its last random part.
    fn draw(&mut self, shape: &str) -> (String, String) {
        let (small, digits) = ("abcdefghijklmnopqrstuvwxyz", "0123456789");
        let capitals = small.to_uppercase();
        let (mut sample, mut last) = (String::new(), String::new());
        for (index, piece) in shape.replace("{uuid}", "{h8}-{h4}-{h4}-{h4}-{h12}").split(['{', '}']).enumerate() {
            if index % 2 == 0 {
                sample += piece;
                continue;
            }
            let alphabet = match &piece[..1] {
                "a" => format!("{small}{capitals}{digits}"),
                "w" => format!("{small}{capitals}{digits}-_"),
                "b" => format!("{small}{capitals}{digits}+/"),
                "c" => format!("{small}{capitals}"),
                "l" => format!("{small}{digits}"),
                "u" => format!("{capitals}{digits}"),
                "h" => format!("abcdef{digits}"),
                _ => digits.to_owned(),
            };
            last = (0..piece[1..].parse().unwrap()).map(|_: usize| self.pick(&alphabet)).collect();
            sample += &last;
        }
        (sample, last)
    }
}

/// By chance a short key can read like words, so one draw in fifty may get through.
fn assert_hidden(shapes: impl Iterator<Item = String>) {
    let (mut random, mut missed) = (Random(0x9E37_79B9_7F4A_7C15), Vec::new());
    let (mut draws, mut leaks) = (0, 0);
    for shape in shapes {
        let samples = (0..DRAWS).map(|_| random.draw(&shape));
        let leaked: Vec<_> = samples.filter(|(sample, part)| redact(sample).contains(part)).collect();
        (draws, leaks) = (draws + DRAWS, leaks + leaked.len());
        if leaked.len() > DRAWS / 50 {
            missed.push(format!("{shape}: {} such as {}", leaked.len(), leaked[0].0));
        }
    }
    println!("{leaks} of {draws} got through");
    assert!(missed.is_empty() && leaks * 1000 < draws, "{}", missed.join("\n"));
}

#[test]
fn keys_with_a_mark_are_hidden_without_a_name() {
    assert_hidden(BY_SHAPE.split(' ').map(|shape| format!("got {shape} back")));
}

#[test]
fn keys_without_a_mark_are_hidden_by_their_name() {
    let forms = BY_NAME.split(' ').flat_map(|entry| {
        let (name, shape) = entry.split_once(':').unwrap();
        [format!("{}={shape}\n", name.to_uppercase()), format!("{name}: {shape}\n"), format!("{name} = \"{shape}\";")]
    });
    assert_hidden(forms);
}
