//! How a secret is named in prose, in each language that turnproof reads.

use super::vocabulary::SecretKind::{self, Password, Token};

/// What a word in prose announces.
#[derive(Clone, Copy)]
pub enum NameKind {
    Secret(SecretKind),
    /// A user's name and a password may follow as a pair: "log in as admin / x".
    Login,
}

use NameKind::{Login, Secret};

/// The names, in lower case and parted by commas. One that starts with `*` may end a compound, as in
/// "Datenbankpasswort". English names for a secret are in `vocabulary`, since code uses them too.
#[rustfmt::skip]
pub const NAMES: &[(NameKind, &str)] = &[
    // English
    (Login, "log in,login,logged in,log on,sign in,signin,signed in,credential,creds,account,username"),
    // Chinese
    (Secret(Password), "密码,密碼,口令,授权码"),
    (Secret(Token), "密钥,秘钥,私钥,密鑰,金鑰,令牌,權杖,凭证,凭据"),
    (Login, "账号,帐号,帳號,账户,用户名,登录"),
    // French
    (Secret(Password), "mot de passe,mots de passe,motdepasse,mot_de_passe,mdp,phrase de passe,phrase secrète,code secret,code d'accès,code d’accès"),
    (Secret(Token), "clé,clef,cle,jeton"),
    (Login, "identifiant,connexion,compte"),
    // German
    (Secret(Password), "*passwort,*passwörter,*kennwort,*geheimzahl,*zugangscode"),
    (Secret(Token), "*schlüssel,*schluessel,*geheimnis"),
    (Login, "*zugangsdaten,*anmeldedaten,anmeldung,anmelden,zugang,*benutzer"),
    // Japanese
    (Secret(Password), "パスワード,パスフレーズ,パスコード,暗証番号,合言葉"),
    (Secret(Token), "トークン,シークレット,キー,鍵"),
    (Login, "ログイン,アカウント,認証情報"),
    // Korean
    (Secret(Password), "비밀번호,비밀 번호,비번,암호,패스워드"),
    (Secret(Token), "토큰,시크릿,키"),
    (Login, "로그인,계정"),
    // Portuguese
    (Secret(Password), "senha,palavra-passe,palavra passe,frase secreta"),
    (Secret(Token), "chave,segredo"),
    (Login, "credenciais,conta,usuário,acesso"),
    // Russian. A name is known by its stem, and its first letter may be a capital.
    (Secret(Password), "парол,пассворд,кодовое слово,пин-код"),
    (Secret(Token), "токен,ключ,секрет"),
    (Login, "логин,учётные данные,учетные данные,учётк,учетк,доступ"),
    // Spanish
    (Secret(Password), "contraseña,contrasena,contrasenya,clave"),
    (Secret(Token), "llave,secreto"),
    (Login, "credenciales,cuenta,usuario,acceso,inicia sesión"),
];

/// "Is", in the languages that put spaces between words.
#[rustfmt::skip]
pub const COPULAS: &[&str] = &[
    "is", "est", "c'est", "c’est", "ist", "lautet", "é", "es", "это",
];

/// Other words after which a value may stand: "was changed to x", "wurde auf x geändert".
#[rustfmt::skip]
pub const LEADS: &[&str] = &[
    "was", "to", "be", "now", "as", "use", "it's", "still", "try", "equals",
    "était", "sera", "devient", "reste", "vaut", "maintenant", "désormais", "en", "à", "par", "suivant",
    "war", "heißt", "bleibt", "jetzt", "nun", "auf", "zu", "wäre",
    "era", "foi", "será", "agora", "para", "ficou", "continua",
    "fue", "sería", "ahora", "por", "como", "siendo",
    "был", "будет", "теперь", "на", "такой", "равен", "стал",
];

/// What stands right before a value in Chinese, Japanese and Korean.
#[rustfmt::skip]
pub const PARTICLES: &[&str] = &[
    "就是", "是", "改为", "设为", "设置为", "为", "為", "改成", "成", "用",
    "は", "を", "が", "って", "には",
    "는", "은", "를", "을", "가", "이",
];

/// These end a sentence that gives a value, though they start like one of [`ROLES`].
pub const ENDINGS: &[&str] = &["です", "でした", "でござ", "에요"];

/// After a word, these make it a means or a place and not the value: "パスワードは Argon でハッシュ化".
pub const ROLES: &[&str] = &[
    "で", "に", "の", "を", "から", "によ", "에", "로", "으로", "를", "을", "的", "中", "里",
    "加密",
];

/// What stands between a value and a name that comes after it: "x is the password".
#[rustfmt::skip]
pub const BEFORE_A_NAME: &[&str] = &[
    " is the ", " is my ", " is our ", " as the ", " for the ",
    " est le ", " est la ", " est mon ", " comme ",
    " ist das ", " ist der ", " ist mein ", " als ",
    " é a ", " é o ", " é minha ", " es la ", " es el ", " es mi ", " como ",
    " в качестве ", " как ", " это ",
    "作为", "是", "が", "を", "가 ", "이 ", "를 ", "을 ",
];
