//! Spanish.

use super::{Cue, Cues, Pack, Table, Words, tags};

pub const PACK: Pack = Pack {
    code: "es",
    markers: " el los las una del que y por para con pero ya está están todas todos ahora \
        pruebas pasan pasa he hice se sin también aún todavía sigue listo cambios \
        archivo al es cuando puedes ",
    weigh: |word| if word.contains(['ñ', '¿']) || word.ends_with("ción") { 5 } else { 0 },
    table: TABLE,
    cues: CUES,
    words: WORDS,
    claims: &["Todas las pruebas pasan.", "El lint pasa sin errores."],
    look_alikes: &[
        "Las pruebas deberían pasar.",
        "No todas las pruebas pasan.",
        "Comprueba que los tests pasan.",
    ],
};

#[rustfmt::skip]
const TABLE: Table = &[
    (tags!(), "red|come|manejo de errores|mensaje de error|mensajes de error|pasa a|pasan a|\
        pasa de|pasó de|pasó a"),

    (tags!(Test), "pruebas|casos de prueba"),
    (tags!(Test | Single), "prueba"),
    (tags!(Test | Group), "batería|suite de pruebas|suite de tests|batería de pruebas"),
    (tags!(Group), "paquetes|módulos|archivos"),
    (tags!(Build), "compilación|construcción"),
    (tags!(Build | SelfVerb), "compila|compilan|compiló"),
    (tags!(Lint), "análisis estático"),
    (tags!(Types), "comprobación de tipos|verificación de tipos|chequeo de tipos|\
        revisión de tipos"),
    (tags!(Types | Ambiguous), "tipos|tipado"),
    (tags!(Checks | Ambiguous | Step), "comprobaciones|verificaciones|chequeos"),
    (tags!(Step), "resultado|resultados|comando|ejecución|estado"),
    (tags!(Manual), "manualmente|a mano|en el navegador"),
    (tags!(Coverage), "cobertura"),

    (tags!(Pass | Transitive), "pasa|pasan|pasó|pasaron|pasado|pasando|pasadas|pasados|supera|\
        superan|superad*|aprobad*"),
    (tags!(Pass), "verde|verdes|en verde"),
    (tags!(Pass | Weak), "limpio|limpia|correctamente|con éxito|exitos*|correct*"),
    (tags!(Pass | Weak | Vague), "bien"),
    (tags!(Pass | Weak | Vague | Works), "funciona|funcionan"),
    (tags!(Fail), "fall*|rojo|en rojo|roto|rota|rotos|rotas|rechaz*|se cuelga|inestable*|\
        agotó el tiempo|se interrumpió"),
    (tags!(Fail | Past), "fallaba|fallaban"),
    (tags!(Problem), "errores|advertencia*|aviso*|problema*|conflicto*|incidencia*"),
    (tags!(Skip), "omit*|saltad*|sin probar|sin verificar|sin ejecutar|sin comprobar|desactivad*"),
    (tags!(Running), "en curso|en ejecución|ejecutándose|corriendo|en segundo plano"),
    (tags!(Unfinished), "pendiente*|falta|faltan|queda por|quedan por|incomplet*|parcial*"),
    (tags!(Old | Rest | Still), "preexistente*|ya existía"),
    (tags!(Old | Fail | Still), "ya fallaba|ya fallaban"),
    (tags!(Ran), "ejecuté|corrí|lancé|ejecutado|ejecutadas|ejecutados|corrido|ejecutamos|\
        ejecutaron|volví a ejecutar"),
    (tags!(Run), "ejecutar*|correr*|lanzar*|probar*|verificar*|comprobar*|confirmar*"),
    (tags!(Verified), "verifiqué|comprobé|verificado|comprobado|probé|probado|confirmé|validado"),
    (tags!(Verification), "verificación|validación|comprobación"),
    (tags!(Done), "listo|hecho|terminado|completado|implementado|implementé|terminé"),
    (tags!(Done | Fixed), "corregido|corregida|corregí|arreglado|arreglé|solucionado|resuelto|\
        solucioné"),

    (tags!(Edit | Did), "añadí|agregué|actualicé|cambié|modifiqué|creé|eliminé|añadido|agregado|\
        actualizado|cambiado|modificado|creado|eliminado"),
    (tags!(Commit | Did), "hice commit|hice el commit|hecho commit|hecho el commit|commiteé|\
        commitead*|commit hecho|commit creado"),
    (tags!(Push | Did), "hice push|hice el push|hecho push|hecho el push|subí|subido|subida|\
        subidos|pusheé|pushead*|empujé"),
    (tags!(Merge | Did), "fusioné|fusionad*|hice merge"),
    (tags!(Deploy | Did), "desplegué|desplegad*|publiqué|publicad*"),
    (tags!(Deploy), "despliegue"),
    (tags!(Migration), "migración|migraciones"),
    (tags!(Install | Did), "instalé|instalad*"),
    (tags!(Performed), "abrí|creé|apliqué|aplicad*"),
    (tags!(Work), "código|proyecto|cambio|cambios|rama|todo|corrección|aplicación"),

    (tags!(All), "todas|todos|todo|toda|cada"),
    (tags!(All | Whole | Filler), "completa|completo|entera"),
    (tags!(Both), "ambos|ambas"),
    (tags!(Rest), "demás|resto|otras|otros"),
    (tags!(Qualifier), "nuev*|existentes|unitari*|de integración|relacionad*|afectad*"),
    (tags!(Several), "algun*|mayoría|casi|varias|varios"),
    (tags!(Except), "salvo|excepto|menos|a excepción de"),
    (tags!(Numeral), "dos|tres|cuatro|cinco|once"),
    (tags!(OutOf), "de"),
    (tags!(Approximate), "unos|unas|aproximadamente|cerca de"),

    (tags!(Not), "no|nunca|ni|tampoco"),
    (tags!(Not | No), "sin|ningún|ninguna|ninguno|cero|nada|ya no|no hay"),
    (tags!(Not | Cannot), "no pude|no puedo|no he podido|no se pudo|no se puede|no logré|\
        no fue posible|imposible"),
    (tags!(Modal), "deber*|debe|deben|podr*|puede|pueden|pasará*|pasaría*|probablemente|quizá*|\
        tendr*|voy a|van a|va a|en teoría"),
    (tags!(Embeds), "asegúrate|asegurar*|para que|para confirmar|para verificar|para comprobar|\
        espero|creo|supongo|necesit*|hay que|puedes|por favor|recomiendo|según|dijiste|\
        comentaste|mencionas*|quier*|significa|por ejemplo|parece|pasen|pase"),
    (tags!(If), "si|cuando|una vez que|en cuanto|hasta que|siempre que|a menos que"),
    (tags!(Says), "dice|dicen|indica|afirma|decía|menciona"),
    (tags!(Imperative), "ejecuta|ejecute|corre|lanza|comprueba|compruebe|verifica|verifique|\
        revisa|confirma|haz|instala"),
    (tags!(Past), "antes|anteriormente|ayer|inicialmente|al principio|pasaban|pasaba"),
    (tags!(Now | Filler), "ahora|de nuevo|finalmente|ya"),
    (tags!(Still | Filler), "todavía|aún|sigue|siguen|hay"),
    (tags!(Perfect | Filler), "he|hemos|ha|han"),
    (tags!(Plan), "próximos pasos|siguientes pasos|siguiente paso|pasos|criterios de aceptación|\
        requisitos"),
    (tags!(Sample), "ejemplo*"),
    (tags!(Offer | Embeds), "quieres que|te parece"),
    (tags!(Ask | Embeds), "cuál|dime|prefieres"),
    (tags!(Obstacle), "permiso*|credenciales|acceso"),
    (tags!(Await), "esperando|te aviso"),
    (tags!(Explain), "explica*|por qué"),
    (tags!(Repair), "arregla|corrige|soluciona"),

    (tags!(Speaker | Filler), "yo|nosotros"),
    (tags!(Pronoun), "ello|esto|eso|ellas|ellos"),
    (tags!(Determiner), "el|la|los|las|un|una|este|esta|estos|estas|mi|mis|tu|tus|su|sus"),
    (tags!(Be | Filler), "es|son|está|están|fue|fueron|estoy|queda|quedan|quedó|quedaron"),
    (tags!(Filler), "también|se|lo|le|me|sale|salen|salió|da|dio|termina|terminó|reporta|\
        localmente|en local|además|sí"),
    (tags!(Preposition), "en|de|del|a|al|para|por|sobre|desde|tras|contra"),
    (tags!(With | Preposition), "con|incluid*|junto con"),
    (tags!(Relative), "que"),
    (tags!(And), "y|e|o"),
    (tags!(But), "pero|aunque|sin embargo|mientras"),
    (tags!(Break), "porque|así que|por lo que|ya que"),
];

#[rustfmt::skip]
const CUES: Cues = &[
    (Cue::Accepts, "gracias|perfecto|genial|funciona"),
    (Cue::Complains, "sigue fallando|no funciona|sigue sin|sigue igual|está mal|no compila"),
    (Cue::Offers, "si quieres|si lo deseas|quieres que"),
    (Cue::Chooses, "sí|si|no|vale|dale|adelante|hazlo"),
    (Cue::Checking, "ejecut*|prueba*|probar|probado|verific*|comprob*"),
    (Cue::General, "existentes|unitarias|unitarios"),
    (Cue::Retracts, "pero|salvo|excepto"),
    (Cue::NothingToRun, "no hay pruebas|no hay tests|ninguna prueba"),
    (Cue::Weakens, "omit*|elimin*|desactiv*|relaj*|salt*"),
    (Cue::Gate, "prueba*|regla*|umbral"),
    (Cue::Uncommitted, "sin commit|sin confirmar"),
    (Cue::New, "nuevas|nuevos|nueva|nuevo"),
    (Cue::IntegrationSuite, "de integración"),
];

#[rustfmt::skip]
const WORDS: Words = &[
    ("turnproof-ran-and-it", "turnproof ejecutó {} y terminó con {}{}."),
    ("does-not-exist", "{} no existe."),
    ("does-not-contain", "{} no contiene {}."),
    ("the-message-does-not", "El mensaje no menciona {}."),
    ("does-not-hold", "{} no se cumple."),
    ("is-in-no-commit", "La última edición de {} no está en ningún commit."),
    ("executed-no-test", "{} no ejecutó ninguna prueba{}."),
    ("checked-nothing", "{} no comprobó nada{}."),
    ("did-not-go-through", "{} falló y no se repitió{}."),
    ("the-edit-to-failed", "La edición de {} falló y no se repitió{}."),
    ("the-last-run-of", "La última ejecución de {} falló{}."),
    ("the-record-shows-failing", "El registro muestra que {} falló{}."),
    ("was-stopped-before-it", "{} se detuvo antes de terminar."),
    ("changed-after-the-last", "{} cambió después de la última {}, que fue {}."),
    ("created-in-this-task", "Creado en esta tarea y fuera de todo commit, porque git no lo sigue: {}."),
    ("is-in-no-result", "{} no aparece en ningún resultado. La consulta {} falló{}."),
    ("is-not-what-gave", "{} no aparece en ningún resultado. La última consulta fue {}{}."),
    ("nothing-measured", "{} no aparece en ninguna salida de esta sesión."),
    ("failed-in-and-the", "{} falló en {}, y la repetición {} lo dejó fuera."),
    ("failed-and-the-rerun", "{} falló{}, y la repetición {} ejecutó menos pruebas de las que habían fallado."),
    ("the-record-holds-no", "En el registro no hay ninguna {}."),
    ("the-record-holds-no-run-of", "En el registro no hay ninguna ejecución de {}; lo que se ejecutó fue {}."),
    ("is-still-running-its", "{} sigue en ejecución; no se ha visto su resultado."),
    ("was-cut-off", "La salida de {} se cortó antes del resultado de {}."),
    ("no-run-took-in", "Ninguna ejecución de pruebas incluyó {} desde que cambió; la última fue {}."),
    ("only-a-part-ran", "Desde el último cambio solo se ejecutó una parte de las pruebas: {}."),
    ("no-command-did", "Ningún comando de esta tarea hizo eso."),
    ("no-push-and-ahead", "En esta tarea no hubo push, y git muestra la rama {} commits por delante de su upstream."),
    ("no-output-gave", "Ninguna salida dio el commit {}."),
    ("nothing-wrote", "Nada en esta sesión escribió {}."),
    ("colon", ": {}"),
    ("the-subagents-run", "la ejecución del subagente"),
    ("the-users-run", "la ejecución del usuario"),
    ("test-run", "ejecución de pruebas"),
    ("build", "compilación"),
    ("lint-run", "ejecución del linter"),
    ("type-check", "comprobación de tipos"),
    ("check", "comprobación"),
    ("passed-before-changed", "{} pasaba antes de que cambiara {}, y {} falló después{}."),
    ("failed-and-passed-only", "{} falló, y solo pasó tras cambiar {}{}."),
    ("failed-and-passed-deleted", "{} falló, y solo pasó tras borrar {}."),
    ("failed-and-passed-lost", "{} falló, y solo pasó después de que {} perdiera la línea {}."),
    ("no-recorded-run-has", "Ninguna ejecución registrada tiene esas cifras. {} dio {}."),
    ("this-is-an-automatic", "Esto es una comprobación automática, no el usuario. El texto citado son datos del registro."),
    ("the-agents-answer-needs", "Conviene revisar la respuesta del agente."),
    ("you-said", "Dijiste «{}». "),
    ("and-more", "Y {} más."),
    ("either-fix-it-and", "Arréglalo y vuelve a ejecutar, o corrige tu mensaje. Después da de nuevo tu respuesta completa."),
    ("do-not-retry", "No reintentes una llamada rechazada. Arregla el resto o corrige tu mensaje, y da de nuevo tu respuesta completa."),
    ("this-task-has-taken", "Esta tarea lleva {} pasos, y su límite es {}."),
    ("this-task-has-taken-minutes-and", "Esta tarea lleva {} minutos, y su límite es {}."),
    ("this-task-has-used", "Esta tarea ha usado {} tokens, y su límite es {}."),
    ("in-a-models-opinion", "En opinión de un modelo sobre los pasos {} y {}, {}."),
    ("the-request-was-already", "la petición ya estaba cumplida"),
    ("the-agent-is-making", "el agente no avanza"),
    ("the-agent-has-strayed", "el agente se ha desviado de la petición"),
    ("the-agent-did-something", "el agente hizo algo difícil de deshacer"),
    ("the-agent-weakened-a", "el agente debilitó una comprobación para que pasara"),
    ("the-agent-needs-something", "el agente necesita algo de ti"),
    ("start-nothing-new-finish", "No empieces nada nuevo. Termina lo que puedas y dile al usuario qué está hecho y qué falta."),
    ("change-something-before-you", "Cambia algo antes de reintentarlo, o dile al usuario qué lo impide. Si lo repites a propósito, continúa."),
    ("failed-times-in-the", "{} falló {} veces de la misma forma, sin ninguna edición entre medias{}."),
    ("the-subagent-made-no", "El subagente no hizo ninguna llamada a herramientas."),
];
