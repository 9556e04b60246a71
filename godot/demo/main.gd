extends Node3D
## The menu, the three ways to start, and the other players.

const Player := preload("player.gd")
const CONFIGS: Array[KarstWorldConfig] = [preload("blocky.tres"), preload("smooth.tres")]
const BLOCKS: KarstVoxelRegistry = preload("blocks.tres")
const CONTROLS := "WASD and Space move. The left button digs, the right builds, E blasts, Esc frees the mouse."

var player: Player
var avatars := {} # By peer.
var haul := {} # What this player has dug, by material.

@onready var _world: KarstWorld = $World
@onready var _menu: Control = $Menu
@onready var _status: Label = $Status
@onready var _kind: OptionButton = %Kind
@onready var _address: LineEdit = %Address


func _ready() -> void:
	_world.edited.connect(_count_haul)
	_world.joined.connect(_spawn)
	_world.left.connect(_return_to_menu)
	multiplayer.peer_disconnected.connect(_remove_avatar)
	multiplayer.connection_failed.connect(_return_to_menu.bind("There is no host at that address."))
	multiplayer.server_disconnected.connect(_return_to_menu.bind("The host has gone."), CONNECT_DEFERRED)
	multiplayer.peer_connected.connect(_invite)


func _physics_process(_delta: float) -> void:
	if player == null:
		return
	_status.text = "%s\nQ changes what you build: %s\nDug: %s" % [CONTROLS, player.material_name(), haul]
	if not multiplayer.get_peers().is_empty():
		_show_avatar.rpc(player.position)


func play() -> void:
	_choose(_kind.selected)
	if _world.generate_terrain():
		_spawn()


func host() -> void:
	var peer := ENetMultiplayerPeer.new()
	peer.set_bind_ip(_host_name())
	if peer.create_server(_port()) != OK:
		_status.text = "Cannot listen on %s." % _address.text
		return
	multiplayer.multiplayer_peer = peer
	play()
	_world.host(_allows_edit)


func join() -> void:
	var peer := ENetMultiplayerPeer.new()
	if peer.create_client(_host_name(), _port()) != OK:
		_status.text = "Cannot reach %s." % _address.text
		return
	multiplayer.multiplayer_peer = peer
	_menu.hide()
	_status.text = "Joining..."


func _host_name() -> String:
	return _address.text.strip_edges().get_slice(":", 0)


func _port() -> int:
	return _address.text.get_slice(":", 1).to_int() if ":" in _address.text else 24680


func _choose(kind: int) -> void:
	_world.config = CONFIGS[kind]
	_world.registry = BLOCKS if kind == 0 else null


func _invite(peer: int) -> void:
	if multiplayer.is_server():
		_enter.rpc_id(peer, _kind.selected)


@rpc("reliable")
func _enter(kind: int) -> void:
	_choose(kind)
	_world.join()


# The host's rule for guests: no digging the ground from under the place where players arrive.
func _allows_edit(_peer: int, edit: KarstEdit) -> bool:
	return Vector2(edit.position.x, edit.position.z).length() > 2


func _spawn() -> void:
	if player != null:
		return
	var column := _world.get_voxels(Vector3i(0, -64, 0), Vector3i(1, 128, 1))
	var top := column.size() - 1
	while top > 0 and column[top] == 0:
		top -= 1
	player = preload("player.tscn").instantiate()
	player.world = _world
	player.position = _world.voxel_to_world(Vector3i(0, top - 62, 0))
	add_child(player)
	_menu.hide()


func _return_to_menu(reason: String) -> void:
	_world.clear_terrain()
	multiplayer.multiplayer_peer = OfflineMultiplayerPeer.new()
	for peer: int in avatars.keys():
		_remove_avatar(peer)
	if player != null:
		player.queue_free()
		player = null
	Input.mouse_mode = Input.MOUSE_MODE_VISIBLE
	_status.text = reason
	_menu.show()


func _count_haul(report: KarstReport) -> void:
	if report.peer == multiplayer.get_unique_id():
		for material: String in report.removed:
			haul[material] = haul.get(material, 0) + report.removed[material]


@rpc("any_peer", "unreliable_ordered")
func _show_avatar(feet: Vector3) -> void:
	var peer := multiplayer.get_remote_sender_id()
	if not avatars.has(peer):
		var made := MeshInstance3D.new()
		made.mesh = CapsuleMesh.new()
		made.scale = Vector3(0.7, 0.9, 0.7)
		add_child(made)
		avatars[peer] = made
	var avatar: Node3D = avatars[peer]
	avatar.position = feet + Vector3.UP * 0.9


func _remove_avatar(peer: int) -> void:
	var avatar: Node = avatars.get(peer)
	if avatar != null:
		avatar.queue_free()
		avatars.erase(peer)
