// The transport that stays in the process: a queue of packets for each end, under one lock.
#include "base/list.h"
#include "base/thread.h"
#include "net/wire.h"

// An end that lets this much pile up is cut off from whoever sends more.
enum { QUEUE_MAX_BYTES = 2 * BATCH_MAX_BYTES };

typedef struct letter {
    karst_link link;
    karst_packet_kind kind;
    uint32_t peer;
    size_t size;
    uint8_t bytes[];
} letter;

typedef struct end {
    karst_transport transport;
    struct hub *hub;
    karst_link link; // A dialler's, in the hub's list.
    uint32_t peer;   // A dialler's connection, or 0.
    karst_list letters;
    size_t queued_bytes;
    letter *open; // The one that was last received.
} end;

typedef struct hub {
    karst_heap heap;
    karst_mutex lock;
    end listener;
    bool is_listening;
    karst_list diallers;
    uint32_t last_peer;
} hub;

static void discard(hub *own, letter *item) {
    if (item) {
        karst_release(&own->heap, item, sizeof *item + item->size);
    }
}

static letter *take_letter(end *from) {
    letter *item = from->letters.first ? OWNER_OF(from->letters.first, letter, link) : NULL;
    if (item) {
        list_remove(&from->letters, &item->link);
        from->queued_bytes -= sizeof *item + item->size;
    }
    return item;
}

static void discard_all(end *from) {
    while (from->letters.first) {
        discard(from->hub, take_letter(from));
    }
}

static bool post(end *to, karst_packet_kind kind, uint32_t peer, const void *bytes, size_t size) {
    letter *item = karst_allocate(&to->hub->heap, sizeof *item + size);
    if (item) {
        *item = (letter){.kind = kind, .peer = peer, .size = size};
        put_bytes(item->bytes, bytes, size);
        list_append(&to->letters, &item->link);
        to->queued_bytes += sizeof *item + size;
    }
    return item != NULL;
}

// The dialler of the connection that an end means, or NULL if that has ended.
static end *dialler_of(end *self, uint32_t peer) {
    if (self != &self->hub->listener) {
        return self->peer != 0 ? self : NULL;
    }
    for (karst_link *link = self->hub->diallers.first; link && peer != 0; link = link->next) {
        if (OWNER_OF(link, end, link)->peer == peer) {
            return OWNER_OF(link, end, link);
        }
    }
    return NULL;
}

static end *other_end(end *self, end *dialler) {
    return self == dialler ? &self->hub->listener : dialler;
}

// Tells the other end. If even that fails, the other end finds out by the silence.
static void hang_up(end *self, end *dialler) {
    if (dialler) {
        post(other_end(self, dialler), KARST_PACKET_DISCONNECTED, dialler->peer, NULL, 0);
        dialler->peer = 0;
    }
}

static bool local_receive(void *user, karst_packet *packet) {
    end *self = user;
    karst_mutex_lock(&self->hub->lock);
    discard(self->hub, self->open);
    const letter *item = self->open = take_letter(self);
    karst_mutex_unlock(&self->hub->lock);
    if (item) {
        *packet = (karst_packet){item->kind, item->peer, item->bytes, item->size, NULL};
    }
    return item != NULL;
}

static void local_send(void *user, uint32_t peer, const void *bytes, size_t size,
                       bool is_reliable) {
    end *self = user;
    karst_mutex_lock(&self->hub->lock);
    end *dialler = dialler_of(self, peer);
    end *to = dialler ? other_end(self, dialler) : NULL;
    bool is_lost = to && (to->queued_bytes > QUEUE_MAX_BYTES ||
                          !post(to, KARST_PACKET_DATA, dialler->peer, bytes, size));
    if (is_lost && is_reliable) {
        post(self, KARST_PACKET_DISCONNECTED, dialler->peer, NULL, 0);
        hang_up(self, dialler);
    }
    karst_mutex_unlock(&self->hub->lock);
}

static void local_disconnect(void *user, uint32_t peer) {
    end *self = user;
    karst_mutex_lock(&self->hub->lock);
    hang_up(self, dialler_of(self, peer));
    karst_mutex_unlock(&self->hub->lock);
}

static void local_connect(void *user) {
    end *self = user;
    hub *own = self->hub;
    karst_mutex_lock(&own->lock);
    hang_up(self, dialler_of(self, 0));
    discard_all(self);
    uint32_t peer = own->last_peer = own->last_peer % UINT32_MAX + 1;
    bool is_through = own->is_listening && own->listener.queued_bytes <= QUEUE_MAX_BYTES &&
                      post(&own->listener, KARST_PACKET_CONNECTED, peer, NULL, 0);
    self->peer = is_through ? peer : 0;
    post(self, is_through ? KARST_PACKET_CONNECTED : KARST_PACKET_DISCONNECTED, peer, NULL, 0);
    karst_mutex_unlock(&own->lock);
}

static void local_destroy(void *user) {
    end *self = user;
    hub *own = self->hub;
    karst_mutex_lock(&own->lock);
    discard_all(self);
    discard(own, self->open);
    if (self == &own->listener) {
        own->is_listening = false;
        for (karst_link *link = own->diallers.first; link; link = link->next) {
            hang_up(self, dialler_of(OWNER_OF(link, end, link), 0));
        }
    } else {
        hang_up(self, dialler_of(self, 0));
        list_remove(&own->diallers, &self->link);
        karst_release(&own->heap, self, sizeof *self);
    }
    bool is_last = !own->is_listening && own->diallers.count == 0;
    karst_mutex_unlock(&own->lock);
    if (is_last) {
        karst_mutex_destroy(&own->lock);
        karst_heap_destroy_owner(own, sizeof *own);
    }
}

static karst_transport *open_end(end *self) {
    self->transport =
        (karst_transport){.size = sizeof(karst_transport),
                          .user = self,
                          .receive = local_receive,
                          .send = local_send,
                          .disconnect = local_disconnect,
                          .connect = self != &self->hub->listener ? local_connect : NULL,
                          .destroy = local_destroy};
    return &self->transport;
}

karst_result karst_local_listen(const karst_allocator *allocator, karst_transport **listener) {
    REQUIRE(listener);
    *listener = NULL;
    void *made;
    TRY(karst_heap_create_owner(allocator, sizeof(hub), &made));
    hub *own = made;
    karst_mutex_init(&own->lock);
    own->listener.hub = own;
    own->is_listening = true;
    *listener = open_end(&own->listener);
    return KARST_OK;
}

karst_result karst_local_dial(const karst_transport *listener, karst_transport **dialler) {
    REQUIRE(listener);
    REQUIRE(dialler);
    *dialler = NULL;
    if (listener->receive != local_receive || listener->connect) {
        return FAIL(KARST_ERROR_ARGUMENT, "the listener is not one from karst_local_listen()");
    }
    hub *own = ((end *)listener->user)->hub;
    end *self = karst_allocate_zeroed(&own->heap, sizeof *self);
    if (!self) {
        return FAIL_MEMORY();
    }
    self->hub = own;
    karst_mutex_lock(&own->lock);
    list_append(&own->diallers, &self->link);
    karst_mutex_unlock(&own->lock);
    *dialler = open_end(self);
    return KARST_OK;
}
